import { groupBy } from '../base/collections.ts';
import type { BaselineEntry, Finding } from '../check/result.ts';
import { SEVERITIES } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';

type MatchKey = (entry: BaselineEntry) => string;

const placeOf: MatchKey = ({ rule, object, file }) => `${rule} ${nameOf(object)} ${file}`;

/** The keys by which entries are paired with findings. Each list has the strictest first. */
const IN_PLACE: readonly MatchKey[] = [(entry) => `${placeOf(entry)} ${entry.message}`, placeOf];
const MOVED: readonly MatchKey[] = [
  ({ rule, object, repository, message }) => `${rule} ${nameOf(object)} ${repository} ${message}`,
  ({ rule, object, repository }) => `${rule} ${nameOf(object)} ${repository}`,
];

/** Pairs each entry with at most one finding, and never with one whose severity has risen. */
export function matchBaseline(
  findings: readonly Finding[],
  entries: readonly BaselineEntry[],
  entryOf: (finding: Finding) => BaselineEntry,
  mayHaveMoved: (entry: BaselineEntry) => boolean,
) {
  const known = new Set<Finding>();
  const unmatched = new Set(entries);
  const pair = (candidates: readonly Finding[], keyOf: MatchKey, among = entries) => {
    const alike = groupBy(among, keyOf);
    for (const finding of candidates.filter((each) => !known.has(each))) {
      const entry = alike
        .get(keyOf(entryOf(finding)))
        ?.find(
          (each) =>
            unmatched.has(each) &&
            SEVERITIES.indexOf(each.severity) <= SEVERITIES.indexOf(finding.severity),
        );
      if (entry && unmatched.delete(entry)) known.add(finding);
    }
  };
  for (const keyOf of IN_PLACE) pair(findings, keyOf);
  const moved = [...unmatched].filter(mayHaveMoved);
  for (const keyOf of MOVED) pair(findings, keyOf, moved);
  // A finding in a base goes by the name that the first of its overlays gives the object.
  pair(
    findings.filter(({ units }) => units.length > 1),
    ({ rule, object, file }) => `${rule} ${object.kind} ${file}`,
  );
  const worse = new Set(
    findings.filter((each) => !known.has(each)).map((each) => placeOf(entryOf(each))),
  );
  return { known, unmatched: [...unmatched].filter((each) => !worse.has(placeOf(each))) };
}
