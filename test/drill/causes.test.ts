import { describe, expect, it } from 'vitest';
import { findIsolation } from '../../src/drill/runners/isolation.ts';
import {
  drillCommand,
  ingress,
  manifestWith,
  nodeRunning,
  service,
  SERVING,
  sleeping,
} from '../support/drill.ts';

const hasInit = (await findIsolation('.')) !== undefined;

const server = (onSignal, workMs = 20) => `
  const server = require('http').createServer((_, response) => setTimeout(() => response.end(), ${workMs}));
  server.listen(process.env.PORT, '127.0.0.1');
  ${onSignal && `process.on('SIGTERM', () => { ${onSignal} });`}`;
const EXITS = 'process.exit()';
const FINISHES =
  'server.close(() => process.exit()); setInterval(() => server.closeIdleConnections(), 50)';
const TRAEFIK = [service(), ingress('traefik')];
const behind = (script, command) => ['sh', '-c', script, 'sh', ...command];

describe.skipIf(process.platform === 'win32').concurrent('the cause', { timeout: 180_000 }, () => {
  it.runIf(hasInit).each([
    [
      '"$@"; true',
      'signal-not-delivered',
      'never arrived at node: sh, the first process, did not pass it on',
    ],
    ['trap "exit 0" TERM; "$@" & wait', 'signal-not-delivered', 'exited without waiting for node'],
    [
      'trap \'kill $!\' TERM; "$@" & wait',
      'signal-not-delivered',
      'exited without waiting for node',
    ],
    [
      'trap \'kill $!; wait\' TERM; ("$@"; true) & wait',
      'signal-not-delivered',
      'never arrived at node: sh, the first process, exited',
    ],
    ['trap \'kill $!; wait\' TERM; "$@" & wait', 'no-drain-delay', 'stopped listening too soon'],
  ])('is found under `%s`', async (script, rule, words) => {
    const command = behind(script, nodeRunning(server(EXITS)));
    const { rules, said } = await drillCommand(command, manifestWith(SERVING, { grace: 3 }));
    expect(rules[0]).toBe(rule);
    expect(said).toContain(words);
  });

  it.runIf(hasInit)('is an ignored signal, although no request was lost', async () => {
    const options = { front: 'proxy' };
    expect(
      await drillCommand(nodeRunning(server('')), manifestWith(SERVING, { grace: 4 }), options),
    ).toMatchObject({
      outcome: 'fails',
      requests: { lost: 0 },
      said: expect.stringContaining('ignores SIGTERM as PID 1'),
    });
  });

  it('is not a race that only kube-proxy has', async () => {
    const manifest = manifestWith({ ...SERVING, ...sleeping(5) }, { others: TRAEFIK });
    const drilled = (front) => drillCommand(nodeRunning(server(EXITS)), manifest, { front });
    expect(await Promise.all([drilled(), drilled('kube-proxy')])).toMatchObject([
      { outcome: 'survives', front: { name: 'Traefik' } },
      { outcome: 'fails' },
    ]);
  });

  it.each([
    ['exits at once', EXITS, 0, 60],
    ['finishes its requests', FINISHES, 2, 2],
  ])(
    'goes away with the advised timings, for a slow server that %s',
    async (_title, stop, preStop, grace) => {
      const drilled = (preStopSeconds, graceSeconds) => {
        const container = { ...SERVING, ...(preStopSeconds > 0 && sleeping(preStopSeconds)) };
        const manifest = manifestWith(container, { grace: graceSeconds, others: TRAEFIK });
        return drillCommand(nodeRunning(server(stop, 4500)), manifest, { concurrency: 16 });
      };
      const { outcome, enough } = await drilled(preStop, grace);
      expect(outcome).toBe('fails');
      expect(await drilled(enough.preStopSeconds, enough.graceSeconds)).toMatchObject({
        outcome: 'survives',
        losses: [],
      });
    },
  );
});
