import { groupBy, unique } from '../../base/collections.ts';
import { count, list } from '../../base/words.ts';
import type { CheckResult } from '../../check/result.ts';

const MOST_NAMED = 12;

const MEANINGS: Readonly<Record<string, string>> = {
  nodes: 'Nodes, so whether evicted and new pods have somewhere to go',
  image: 'What runs inside the containers, so how it takes signals and probes',
};

/** Returns one sentence for each kind of thing that was not seen. */
export function describeUnseen({ workloads, unseen }: CheckResult): string[] {
  // Resources that a cluster did not list are left out here, since `unseen` reports them.
  const kinds = workloads.flatMap((each) => each.unseen).filter((what) => what in MEANINGS);
  const ofWorkloads = [...groupBy(kinds, (what) => what)].map(
    ([what, { length }]) =>
      `${MEANINGS[what] ?? what}${length < workloads.length ? ` (${count(length, 'workload')})` : ''}`,
  );
  const ofInputs = [...groupBy(unseen, ({ reason }) => reason)].map(
    ([reason, alike]) =>
      `${reason}: ${list(unique(alike.map(({ subject }) => subject)), MOST_NAMED)}`,
  );
  return [...ofWorkloads, ...ofInputs];
}
