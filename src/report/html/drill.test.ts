import { expect, it } from 'vitest';
import { sum } from '../../base/collections.ts';
import { resultOf } from '../../drill/conclusion.ts';
import { conclusionOfRollout } from '../../drill/deploy/deploy.ts';
import { diagnoseDeploy } from '../../drill/deploy/diagnose-deploy.ts';
import { Log } from '../../drill/log.ts';
import { drillPageOf } from './drill.ts';

it('gives one count of the streams and pods of a server that hangs, all over the page', () => {
  const log = new Log();
  log.add({ type: 'ok', milliseconds: 1 });
  for (const pod of ['old-1', 'old-2']) {
    log.note('killed', `${pod} is killed`, pod);
    for (let stream = 0; stream < 4; stream++)
      log.add({ type: 'lost', cause: 'killed-at-deadline', detail: 'cut', isStream: true, pod });
  }
  const diagnoses = diagnoseDeploy(log, {
    protocol: 'websocket',
    kill: { wasListening: false },
    timings: { preStopSeconds: 2 },
    hasReadiness: true,
    keepsConnections: true,
  });
  const { summary, figures, sections, timeline } = drillPageOf(
    resultOf('deploy', { ...conclusionOfRollout('web', log), diagnoses }, log),
  );
  expect(summary).toBe('web lost 8 of 9 requests in a rollout. 2 pods had to be killed.');
  expect(Object.fromEntries(figures.map(({ label, value }) => [label, value]))).toMatchObject({
    Requests: 9,
    Lost: 8,
    'Pods killed': 2,
  });
  expect(sections[0]).toMatchObject({ reasons: [{ text: expect.stringContaining('8 streams') }] });
  expect(sum(timeline.traffic?.intervals.map(({ lost }) => lost) ?? [])).toBe(8);
});
