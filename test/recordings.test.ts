import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { check, simulate } from '../src/index.ts';

/**
 * What a real API server, controller manager and scheduler did in a drain or a rollout, with the List that
 * they returned just before. A script played the kubelet. `target` is the node, or the Deployment.
 */
interface Recording {
  operation: 'drain' | 'deploy';
  target: string;
  observed: { outcome: string; blocked?: string[]; unschedulable?: string[] };
  snapshot: object;
}

const RECORDINGS: [string, Recording][] = Object.entries(
  JSON.parse(
    gunzipSync(readFileSync(new URL('fixtures/recordings.json.gz', import.meta.url))).toString(),
  ),
);
const recordingsOf = (wanted: string) =>
  RECORDINGS.filter(([, { operation }]) => operation === wanted);

const inputOf = ({ snapshot }: Recording) =>
  ({ paths: ['-'], stdin: JSON.stringify(snapshot), config: false }) as const;
const namesOf = (troubles: readonly { workload: string }[]) =>
  troubles.map(({ workload }) => workload).toSorted();

async function failingIn(recording: Recording) {
  const { workloads } = await check({ ...inputOf(recording), confirmFixes: false });
  return workloads
    .filter(({ verdicts }) => verdicts[recording.operation] === 'fails')
    .map(({ kind, name }) => `${kind}/${name}`);
}

it('has every recording', () => {
  expect([recordingsOf('drain').length, recordingsOf('deploy').length]).toEqual([65, 44]);
});

describe.each(recordingsOf('drain'))('%s', (_name, recording) => {
  const { outcome, blocked, unschedulable } = recording.observed;

  it('is predicted by simulate', async () => {
    const node = recording.target;
    const result = await simulate({ ...inputOf(recording), operation: 'drain', node });
    expect({
      outcome: result.outcome,
      blocked: namesOf(result.blocked),
      unschedulable: namesOf(result.unschedulable),
    }).toEqual({ outcome, blocked, unschedulable });
  });

  // check looks at the drain of every node, so it may find more.
  it('has a drain error for each workload that was in trouble', async () => {
    expect(await failingIn(recording)).toEqual(
      expect.arrayContaining([...blocked, ...unschedulable]),
    );
  });
});

describe.each(recordingsOf('deploy'))('%s', (_name, recording) => {
  const workload = `Deployment/${recording.target}`;
  const { outcome } = recording.observed;
  const blocked = outcome === 'blocked' ? [workload] : [];

  it('is predicted by simulate', async () => {
    const result = await simulate({ ...inputOf(recording), operation: 'deploy', workload });
    expect({ outcome: result.outcome, blocked: namesOf(result.blocked) }).toEqual({
      outcome,
      blocked,
    });
  });

  it('has a deploy error exactly if it stalled', async () => {
    expect((await failingIn(recording)).filter((each) => each === workload)).toEqual(blocked);
  });
});
