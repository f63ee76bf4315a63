import { append, unique } from '../base/collections.ts';
import { count, list } from '../base/words.ts';
import type { CheckResult, VerdictNote, WorkloadResult } from '../check/result.ts';

import { OPERATIONS } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';

const MOST_NAMED = 6;

/** One cause of verdicts that no finding explains, with every workload that has it. */
export interface NoteGroup extends Pick<
  VerdictNote,
  'verdict' | 'operations' | 'reason' | 'remedy'
> {
  readonly workloads: readonly WorkloadResult[];
  readonly details: readonly string[];
}

export function noteGroupsOf(
  workloads: readonly WorkloadResult[],
  verdict: VerdictNote['verdict'],
): NoteGroup[] {
  const byReason = new Map<string, { workload: WorkloadResult; note: VerdictNote }[]>();
  for (const workload of workloads)
    for (const note of workload.notes)
      if (note.verdict === verdict) append(byReason, note.reason, { workload, note });
  return [...byReason].map(([reason, alike]) => ({
    verdict,
    reason,
    remedy: alike[0]?.note.remedy ?? '',
    operations: OPERATIONS.filter((operation) =>
      alike.some(({ note }) => note.operations.includes(operation)),
    ),
    workloads: unique(alike.map(({ workload }) => workload)),
    details: unique(alike.map(({ note }) => note.detail).filter((detail) => detail !== undefined)),
  }));
}

/** Says what a cause means for which operations of which workloads, and what would settle it. */
export function describeNoteGroup({
  operations,
  workloads,
  reason,
  details,
  remedy,
}: NoteGroup): string {
  const names = list(unique(workloads.map(nameOf)), MOST_NAMED);
  const particulars = details.length > 0 ? ` (${list(details, MOST_NAMED)})` : '';
  return `${operations.join(', ')} of ${names}: ${reason}${particulars}. ${remedy}.`;
}

/** Returns the one line that says how much was read, or undefined for a saved result that does not tell. */
export function describeCoverage({ coverage }: CheckResult): string | undefined {
  if (!coverage) return undefined;
  const { releases, containers } = coverage;
  const rendered =
    releases.total > 0
      ? [`${releases.rendered} of ${count(releases.total, 'release')} rendered`]
      : [];
  return `Coverage: ${[...rendered, `${containers.read} of ${count(containers.total, 'container')} read`].join(', ')}.`;
}

/** Returns what was not seen of workloads and yet gave them no `?`. */
export function assumptionsOf({ workloads, coverage }: CheckResult): string[] {
  const isLacking = (what: string) => workloads.some(({ unseen }) => unseen.includes(what));
  return [
    // A result that the first release saved has no notes, and says only this much of images.
    !coverage &&
      isLacking('image') &&
      'What runs inside the containers, so how it takes signals and probes',
    isLacking('nodes') && 'Nodes, so it is assumed that pods which can run anywhere find room',
  ].filter((text) => text !== false);
}
