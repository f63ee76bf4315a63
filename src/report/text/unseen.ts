import type { CheckResult } from '../../check/result.ts';
import {
  assumptionsOf,
  describeNoteGroup,
  describeUnseenEntries,
  noteGroupsOf,
  unseenBesideNotes,
} from '../notes.ts';

const MOST_NAMED = 12;

/** Returns a sentence for each thing that rules lacked, and then for each kind of input that was not looked into. */
export function describeUnseen(result: CheckResult): string[] {
  const groups = noteGroupsOf(result.workloads, 'unseen');
  const ofInputs = describeUnseenEntries(unseenBesideNotes(result.unseen, groups), MOST_NAMED);
  return [...groups.map(describeNoteGroup), ...assumptionsOf(result), ...ofInputs];
}

/** Returns a sentence for each cause of a `!` or `▽` that no finding explains. */
export function describeByDesign({ workloads }: CheckResult): string[] {
  return [...noteGroupsOf(workloads, 'at-risk'), ...noteGroupsOf(workloads, 'down')].map(
    describeNoteGroup,
  );
}
