import { isDeepStrictEqual } from 'node:util';
import { append, compareText, groupBy, unique } from '../base/collections.ts';
import { gravestFirst } from '../rules/rank.ts';
import { nameOf } from '../rules/wording.ts';
import { causeOf } from './findings.ts';
import type { Finding, Occurrence } from './result.ts';

/** A merged finding shows this many of the values that its other releases add to it. */
const MOST_FURTHER_VALUES = 3;

/**
 * Puts all units' findings in order. Those that one edit would fix in several units, because they
 * come from the same value or the same lines of a shared base or chart, become one.
 * @param byInventory The findings of each unit, or of each environment whose units were joined.
 */
export function mergeFindings(byInventory: readonly (readonly Finding[])[]): Finding[] {
  return inOrder(groupsOf(byInventory).flatMap(joined));
}

/** Returns the findings that `mergeFindings` makes one, each group led by the one that is shown. */
export function groupsOf(byInventory: readonly (readonly Finding[])[]): Finding[][] {
  const byUnit = byInventory.flatMap((all) => [...groupBy(all, ({ units }) => units[0]).values()]);
  if (byUnit.length < 2) return (byUnit[0] ?? []).map((finding) => [finding]);
  const merged = new Map<string, Finding[]>();
  for (const findings of byUnit) {
    // One template line can render several objects in a unit, and those stay apart.
    for (const [cause, alike] of groupBy(findings, causeOf))
      for (const [index, finding] of alike.entries()) append(merged, `${index} ${cause}`, finding);
  }
  return [...merged.values()];
}

export function inOrder(findings: readonly Finding[]): Finding[] {
  return findings.toSorted(
    (a, b) =>
      gravestFirst(a, b) ||
      compareText(a.location.file, b.location.file) ||
      (a.location.line ?? 0) - (b.location.line ?? 0),
  );
}

function joined(alike: readonly Finding[]): readonly Finding[] {
  const [first, second] = alike;
  if (!first || !second) return alike;
  const workloads = new Map(
    alike.flatMap((each) => each.workloads).map((each) => [nameOf(each), each]),
  );
  const environments = unique(alike.flatMap((each) => each.environments ?? []));
  // A finding that is away from its template already points at the one value to edit.
  const isAtTemplate = first.related.every(({ role }) => role !== 'template');
  const lines = (isAtTemplate ? alike : [])
    .flatMap(({ related }) => related)
    .filter(({ role }) => role === 'value');
  const further = [...groupBy(lines, ({ location }) => JSON.stringify(location)).values()]
    .flatMap(([line]) => line ?? [])
    .filter((line) => !first.related.includes(line));
  const shared = {
    ...first,
    related: [...first.related, ...further.slice(0, MOST_FURTHER_VALUES)],
  };
  return [
    {
      ...shared,
      units: alike.flatMap(({ units }) => units),
      ...(environments.length > 0 && { environments }),
      workloads: [...workloads.values()],
      owners: unique(alike.flatMap(({ owners }) => owners)),
      occurrences: alike.map((each) => occurrenceOf(each, shared)),
    },
  ];
}

function occurrenceOf(own: Finding, shared: Finding): Occurrence {
  const { object, units, environments, workloads, owners } = own;
  const { message, label, excerpt, related, detail, help } = own;
  return {
    object,
    units,
    ...(environments && { environments }),
    workloads,
    owners,
    ...(message !== shared.message && { message }),
    ...(label !== shared.label && { label }),
    ...(excerpt && !isDeepStrictEqual(excerpt, shared.excerpt) && { excerpt }),
    ...(!isDeepStrictEqual(related, shared.related) && { related }),
    ...(detail !== shared.detail && { detail: detail ?? '' }),
    ...(help !== shared.help && { help }),
  };
}
