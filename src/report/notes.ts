import { append, groupBy, unique } from '../base/collections.ts';
import { count, list } from '../base/words.ts';
import type { CheckResult, UnseenEntry, VerdictNote, WorkloadResult } from '../check/result.ts';
import { OPERATIONS } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';
import { VERDICT_LOOKS } from './verdicts.ts';

const MOST_NAMED = 6;
const MOST_DETAILS = 3;

/** One cause of verdicts that no finding explains, with every workload that has it. */
export interface NoteGroup extends Pick<
  VerdictNote,
  'verdict' | 'operations' | 'reason' | 'remedy'
> {
  /** Whether each workload has the verdict for all of `operations`. */
  readonly isUniform: boolean;
  /** Each workload, with what is particular to it. */
  readonly subjects: readonly string[];
}

export function noteGroupsOf(
  workloads: readonly WorkloadResult[],
  verdict: VerdictNote['verdict'],
): NoteGroup[] {
  const byReason = new Map<string, Noted[]>();
  for (const workload of workloads)
    for (const note of workload.notes)
      if (note.verdict === verdict) append(byReason, note.reason, { workload, note });
  return [...byReason].map(([reason, alike]) => {
    const operations = OPERATIONS.filter((operation) =>
      alike.some(({ note }) => note.operations.includes(operation)),
    );
    return {
      verdict,
      reason,
      remedy: alike[0]?.note.remedy ?? '',
      operations,
      isUniform: alike.every(({ note }) => note.operations.length === operations.length),
      subjects: subjectsOf(alike),
    };
  });
}

interface Noted {
  readonly workload: WorkloadResult;
  readonly note: VerdictNote;
}

/** Names the workloads of a note. Those that got a verdict from it come first, since a long list is cut. */
function subjectsOf(noted: readonly Noted[]): string[] {
  const isCovered = ({ note }: Noted) => Number(note.operations.length === 0);
  const byName = groupBy(
    noted.toSorted((a, b) => isCovered(a) - isCovered(b)),
    ({ workload }) => nameOf(workload),
  );
  return [...byName].map(([name, own]) => {
    const details = unique(
      own.map(({ note }) => note.detail).filter((detail) => detail !== undefined),
    );
    return details.length > 0 ? `${name} (${list(details, MOST_DETAILS)})` : name;
  });
}

/** Says which workloads have a cause, which verdicts it gives, and what would settle it. */
export function describeNoteGroup({
  verdict,
  operations,
  isUniform,
  subjects,
  reason,
  remedy,
}: NoteGroup): string {
  const gives = `That gives ${VERDICT_LOOKS[verdict].sign} for ${list(operations)}`;
  const exception = isUniform ? '' : ', except where a workload has another verdict';
  const effect = operations.length > 0 ? ` ${gives}${exception}.` : '';
  return `${reason}: ${list(subjects, MOST_NAMED)}.${effect} ${remedy}.`;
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

/** Leaves out the entries that only repeat a note. */
export function unseenBesideNotes(
  entries: readonly UnseenEntry[],
  groups: readonly NoteGroup[],
): UnseenEntry[] {
  const noted = new Map(groups.map(({ reason, subjects }) => [reason, new Set(subjects)]));
  return entries.filter(({ reason, subject }) => !noted.get(reason)?.has(subject));
}

/** Returns one sentence for each reason why something was not seen, which names at most `most` subjects. */
export function describeUnseenEntries(entries: readonly UnseenEntry[], most: number): string[] {
  return [...groupBy(entries, ({ reason }) => reason)].map(
    ([reason, alike]) => `${reason}: ${list(unique(alike.map(({ subject }) => subject)), most)}`,
  );
}
