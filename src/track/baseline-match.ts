import { groupBy } from '../base/collections.ts';
import type { BaselineEntry, Finding } from '../check/result.ts';
import { SEVERITIES } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';

type Likeness = (entry: BaselineEntry) => string;

/** Each goes from the most that an entry and a finding can share to the least that makes them the same. */
const IN_PLACE: readonly Likeness[] = [
  ({ rule, object, file, message }) => `${rule} ${nameOf(object)} ${file} ${message}`,
  ({ rule, object, file }) => `${rule} ${nameOf(object)} ${file}`,
];
const MOVED: readonly Likeness[] = [
  ({ rule, object, repository, message }) => `${rule} ${nameOf(object)} ${repository} ${message}`,
  ({ rule, object, repository }) => `${rule} ${nameOf(object)} ${repository}`,
];

/** Each entry stands for one finding, and not for one that has become worse. */
export function match(
  findings: readonly Finding[],
  entries: readonly BaselineEntry[],
  entryOf: (finding: Finding) => BaselineEntry,
  mayHaveMoved: (entry: BaselineEntry) => boolean,
) {
  const known = new Set<Finding>();
  const unmatched = new Set(entries);
  const pair = (candidates: readonly Finding[], likeness: Likeness, among = entries) => {
    const alike = groupBy(among, likeness);
    for (const finding of candidates.filter((each) => !known.has(each))) {
      const entry = alike
        .get(likeness(entryOf(finding)))
        ?.find(
          (each) =>
            unmatched.has(each) &&
            SEVERITIES.indexOf(each.severity) <= SEVERITIES.indexOf(finding.severity),
        );
      if (entry && unmatched.delete(entry)) known.add(finding);
    }
  };
  for (const likeness of IN_PLACE) pair(findings, likeness);
  const moved = [...unmatched].filter(mayHaveMoved);
  for (const likeness of MOVED) pair(findings, likeness, moved);
  // A finding in a base goes by the name that the first of its overlays gives the object.
  pair(
    findings.filter(({ units }) => units.length > 1),
    ({ rule, object, file }) => `${rule} ${object.kind} ${file}`,
  );
  const placeOf: Likeness = ({ rule, object, file }) => `${rule} ${nameOf(object)} ${file}`;
  const worse = new Set(
    findings.filter((each) => !known.has(each)).map((each) => placeOf(entryOf(each))),
  );
  return {
    known,
    unmatched: [...unmatched].filter((each) => !worse.has(placeOf(each))),
  };
}
