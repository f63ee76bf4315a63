import { groupBy } from '../base/collections.ts';
import { faultOf } from '../check/fault.ts';
import { findingIdOf } from '../check/finding-id.ts';
import { findingsOf } from '../check/findings.ts';
import { groupsOf } from '../check/merge-findings.ts';
import type { Finding } from '../check/result.ts';
import type { TrackedFinding } from './indexed-analysis.ts';

/** What `check` shows as one finding: the same fault in each unit that shares its lines. */
export type ShownFinding = readonly [TrackedFinding, ...TrackedFinding[]];

export function idOf(finding: TrackedFinding): string {
  return findingIdOf(finding, finding.inventory);
}

/** Looks up the lines of findings, and keeps the way back from each result. */
export function locateFindings(findings: readonly TrackedFinding[]) {
  // Merging copies a finding but keeps its location object, so that serves as the key.
  const trackedAt = new Map<Finding['location'], TrackedFinding>();
  const byUnit = [...groupBy(findings, ({ inventory }) => inventory).values()].map((own) =>
    own.flatMap((tracked) => {
      const located = findingsOf([tracked], tracked.inventory);
      for (const { location } of located) trackedAt.set(location, tracked);
      return located;
    }),
  );
  return { byUnit, trackedOf: ({ location }: Finding) => trackedAt.get(location) };
}

export function shownAmong(findings: readonly TrackedFinding[]): ShownFinding[] {
  const { byUnit, trackedOf } = locateFindings(findings);
  return groupsOf(byUnit).flatMap((group) => {
    const [first, ...others] = group.flatMap((each) => trackedOf(each) ?? []);
    return first ? [[first, ...others] as const] : [];
  });
}

/** A fix may reword another finding of its object, so findings are matched by ever looser keys. */
const LIKENESSES: readonly ((finding: TrackedFinding) => string)[] = [
  (finding) => `${finding.identity} ${idOf(finding)}`,
  ({ identity, report }) => `${identity} ${faultOf(report)}`,
  ({ identity }) => identity,
];

/** Returns the earlier findings that no later one stands for. */
export function goneAmong(
  before: readonly TrackedFinding[],
  after: readonly TrackedFinding[],
): Set<TrackedFinding> {
  const gone = new Set(before);
  let unmatched = after;
  for (const keyOf of LIKENESSES) {
    const candidates = groupBy(gone, keyOf);
    unmatched = unmatched.filter((finding) => {
      const earlier = candidates.get(keyOf(finding))?.pop();
      return !(earlier && gone.delete(earlier));
    });
  }
  return gone;
}
