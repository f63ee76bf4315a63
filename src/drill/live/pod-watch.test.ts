import { once } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import { fieldOf } from '../../base/field.ts';
import { Log } from '../log.ts';
import { PodWatch } from './pod-watch.ts';

const at = (seconds: number) => new Date(seconds * 1000).toISOString();
const RUNNING = { running: { startedAt: at(0) } };
const DELETED = { deletionTimestamp: at(130), deletionGracePeriodSeconds: 30 };

const pod = (metadata: object, status: object = {}) => ({
  kind: 'Pod',
  metadata: { name: 'web-1', uid: '1', ...metadata },
  status: { phase: 'Running', containerStatuses: [{ state: RUNNING }], ...status },
});

/** Returns the log of a pod that is deleted at 100 s, and goes with this status. */
async function logOfEnd(status: object): Promise<Log> {
  const log = new Log();
  const last = pod({ deletionTimestamp: at(100), deletionGracePeriodSeconds: 0 }, status);
  const events = [
    { type: 'MODIFIED', object: pod(DELETED) },
    { type: 'DELETED', object: last },
  ];
  const pods = new PodWatch(
    {
      list: async () => fieldOf({ items: [pod({})] }),
      async watch(onLine, stop) {
        for (const line of [...events.map((each) => JSON.stringify(each)), '{"ty']) onLine(line);
        await once(stop, 'abort');
      },
    },
    log,
  );
  await pods.start(new AbortController().signal);
  await pods.stop();
  expect(pods.uids).toEqual([]);
  return log;
}

const ended = (exitCode: number, seconds: number, reason = 'Error') => [
  { state: { terminated: { exitCode, reason, finishedAt: at(seconds) } } },
];

it.each([
  ['SIGKILL at the deadline', 1, { containerStatuses: ended(137, 130) }],
  [
    'a killed sidecar',
    1,
    { containerStatuses: ended(0, 101), initContainerStatuses: ended(137, 132) },
  ],
  ['an exit in the last second', 0, { containerStatuses: ended(0, 130) }],
  ['the same code long before the deadline', 0, { containerStatuses: ended(137, 101) }],
  ['a lack of memory', 0, { containerStatuses: ended(137, 130, 'OOMKilled') }],
])('takes %s for %i kills', async (_, kills, status) => {
  const log = await logOfEnd({ phase: 'Failed', ...status });
  expect([log.killedPods, log.notes.size]).toEqual([kills, 0]);
});

it('counts a restart', async () => {
  const log = await logOfEnd({ containerStatuses: [{ ...ended(0, 101)[0], restartCount: 1 }] });
  expect(log.restarts).toBe(1);
});

it('polls if it may not watch, and takes a pod that outlasts its grace for killed', async () => {
  const log = new Log();
  const lists = [[pod(DELETED)]];
  const now = vi.spyOn(log, 'now', 'get').mockReturnValue(0);
  const list = async () => fieldOf({ items: lists.shift() ?? [] });
  const pods = new PodWatch({ list, watch: async () => now.mockReturnValue(31) }, log);
  onTestFinished(() => pods.stop());
  await pods.start(new AbortController().signal);
  await vi.waitUntil(() => pods.uids.length === 0, 20_000);
  expect([log.killedPods, log.notes.size]).toEqual([1, 1]);
});
