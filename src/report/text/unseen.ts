import { groupBy, unique } from '../../base/collections.ts';
import { list } from '../../base/words.ts';
import type { CheckResult } from '../../check/result.ts';
import { assumptionsOf, describeNoteGroup, noteGroupsOf } from '../notes.ts';
import { VERDICT_LOOKS } from '../verdicts.ts';

const MOST_NAMED = 12;

/** Returns a sentence for each cause of a `?`, and then for each kind of input that was not looked into. */
export function describeUnseen(result: CheckResult): string[] {
  const { workloads, unseen } = result;
  const ofInputs = [...groupBy(unseen, ({ reason }) => reason)].map(
    ([reason, alike]) =>
      `${reason}: ${list(unique(alike.map(({ subject }) => subject)), MOST_NAMED)}`,
  );
  return [
    ...noteGroupsOf(workloads, 'unseen').map((group) => `? ${describeNoteGroup(group)}`),
    ...assumptionsOf(result),
    ...ofInputs,
  ];
}

/** Returns a sentence for each cause of a `!` or `▽` that no finding explains. */
export function describeByDesign({ workloads }: CheckResult): string[] {
  return (['at-risk', 'down'] as const).flatMap((verdict) =>
    noteGroupsOf(workloads, verdict).map(
      (group) => `${VERDICT_LOOKS[verdict].sign} ${describeNoteGroup(group)}`,
    ),
  );
}
