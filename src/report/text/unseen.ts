import { groupBy, unique } from '../../base/collections.ts';
import { count, list } from '../../base/words.ts';
import type { CheckResult } from '../../check/result.ts';
import type { Terminal } from '../terminal.ts';

const MOST_NAMED = 12;

const MEANINGS: Readonly<Record<string, string>> = {
  nodes: 'Nodes, so whether evicted and new pods have somewhere to go',
  image: 'What runs inside the containers, so how it takes signals and probes',
};

export function unseenLines({ workloads, unseen }: CheckResult, terminal: Terminal): string[] {
  const ofWorkloads = [
    ...groupBy(
      // The gaps tell of a cluster's unread resources.
      workloads.flatMap((each) => each.unseen).filter((what) => what in MEANINGS),
      (what) => what,
    ),
  ].map(
    ([what, { length }]) =>
      `${MEANINGS[what] ?? what}${length < workloads.length ? ` (${count(length, 'workload')})` : ''}`,
  );
  const gaps = [...groupBy(unseen, ({ reason }) => reason)].map(
    ([reason, alike]) =>
      `${reason}: ${list(unique(alike.map(({ subject }) => subject)), MOST_NAMED)}`,
  );
  const items = [...ofWorkloads, ...gaps].flatMap((text) => terminal.wrap(text, '  - ', '    '));
  return items.length === 0 ? [] : [terminal.paint('bold', 'Not seen'), ...items];
}
