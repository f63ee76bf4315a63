import { describe, expect, it } from 'vitest';
import { drillResultSchema } from '../../src/drill/result-schema.ts';
import { findIsolation } from '../../src/drill/runners/isolation.ts';
import { drillPageOf } from '../../src/report/html/drill.ts';
import { drillCommand, manifestWith, nodeRunning } from '../support/drill.ts';

const hasInit = (await findIsolation('.')) !== undefined;

const looping = (onSignal) =>
  nodeRunning(`
    let isStopping = false;
    process.on('SIGTERM', () => { ${onSignal} });
    (async () => {
      for (let job = 1; !isStopping; job++) {
        console.log('start job', job);
        await new Promise((resolve) => setTimeout(resolve, 2000));
        console.log('done', job);
      }
    })();`);
const SOUND = looping('isStopping = true');
const PORTLESS = manifestWith({});

describe.skipIf(process.platform === 'win32').concurrent('a worker', { timeout: 120_000 }, () => {
  it('survives if it finishes its job', async () => {
    const result = await drillCommand(SOUND, PORTLESS);
    expect(drillResultSchema.parse(result)).toMatchObject({
      outcome: 'survives',
      protocol: 'none',
      worker: { ending: 'code 0', gotSignal: true },
    });
  });

  it('fails if it exits in the middle of one', async () => {
    const result = await drillCommand(looping('process.exit()'), PORTLESS);
    const { figures, timeline } = drillPageOf(result);
    expect(figures).toContainEqual({ label: 'Jobs left unfinished', value: 1, tone: 'bad' });
    expect(timeline.traffic).toBeUndefined();
    expect(result).toMatchObject({
      outcome: 'fails',
      summary: expect.stringContaining('It left 1 job unfinished.'),
      diagnoses: [{ rule: 'abrupt-shutdown', output: expect.stringMatching(/^start job \d+$/) }],
    });
  });

  it.runIf(hasInit)('fails if a shell keeps the signal from it', async () => {
    const command = ['sh', '-c', '"$@"; true', 'sh', ...SOUND];
    expect(await drillCommand(command, manifestWith({}, { grace: 2 }))).toMatchObject({
      worker: { gotSignal: false, ending: 'SIGKILL' },
      rules: ['signal-not-delivered'],
    });
  });

  it('gets no tick if no job is seen', async () => {
    const idle = nodeRunning(
      `setInterval(() => {}, 1000); process.on('SIGTERM', () => process.exit())`,
    );
    const result = await drillCommand(idle, undefined, {
      protocol: 'none',
      startSeconds: 5,
    });
    const { outcome, summary, figures } = drillPageOf(result);
    expect(figures.at(-1)).toMatchObject({ label: 'Jobs left unfinished', value: 'not seen' });
    expect(outcome).toBe('unseen');
    expect(summary).toContain('Whether it finishes a job was not seen');
  });

  it('is no worker if it listens, although its manifest has no port', async () => {
    const script = `require('http').createServer((_, response) => response.end()).listen(process.env.PORT); process.on('SIGTERM', () => process.exit())`;
    const { protocol, timeline } = await drillCommand(nodeRunning(script), PORTLESS);
    expect(protocol).toBe('http');
    expect(timeline.map(({ name }) => name)).toEqual(['old-1', 'new-1']);
  });
});
