import { isDeepStrictEqual } from 'node:util';
import {
  append,
  compareText,
  concatenated,
  groupBy,
  unique,
  withLazy,
} from '../base/collections.ts';
import { Field } from '../base/field.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { operationsBrokenBy, operationsBrokenFor } from '../rules/impact.ts';
import { gravestFirst } from '../rules/rank.ts';
import type { Operation } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';
import { faultOf } from './fault.ts';
import { findingIdOf } from './finding-id.ts';
import { type FindingLines, linesOf } from './mark-lines.ts';
import type { Owners } from './owners.ts';
import type { Finding, ObjectReference, Occurrence } from './result.ts';
import { type RuleFinding, safetyOf } from './run-rules.ts';

/** A merged finding shows this many of the values that its other releases add to it. */
const MOST_FURTHER_VALUES = 3;

/** What one edit would mend, for each finding. The public result has no such field. */
const causes = new WeakMap<Finding, FindingLines['cause']>();

/** Turns one unit's rule findings into findings, by looking up their source lines and owners. */
export function findingsOf(
  ruleFindings: readonly RuleFinding[],
  inventory: Inventory,
  owners?: Owners,
): Finding[] {
  // Group by workload, so that each document is outlined once while its findings are looked up.
  const byWorkload = groupBy(
    ruleFindings,
    ({ report, workloads }) => workloads[0]?.object ?? report.object,
  );
  return concatenated([...byWorkload.values()]).map((ruleFinding) => {
    const { rule, report, severity, workloads } = ruleFinding;
    const fix = safetyOf(ruleFinding, inventory);
    const { first, related, cause } = linesOf(report.marks);
    const { message: label, location, excerpt } = first;
    const units = unique(
      [report.object, ...workloads.map(({ object }) => object)].map((each) =>
        inventory.unitOf(each),
      ),
    );
    const { environment } = inventory.unit;
    // The files behind a rendered field are read from disk, where they may have changed in the meantime.
    const isInMemory = report.marks.every(({ at }) => at instanceof Field && at.origin.writtenIn);
    const finding: Finding = {
      rule: rule.id,
      severity,
      operation: rule.operation,
      operations: operationsOf(ruleFinding, inventory),
      message: report.message,
      object: referenceTo(report.object),
      fault: faultOf(report),
      location,
      label,
      related: isInMemory ? [] : related(),
      help: report.help,
      units: unique(units.map(({ name }) => name)),
      ...(environment !== undefined && { environments: [environment] }),
      workloads: workloads.map(({ object }) => referenceTo(object)),
      owners: owners?.ofFinding(ruleFinding, location, inventory) ?? [],
      ...(excerpt && { excerpt }),
      ...(report.processes && { processes: report.processes }),
      ...(report.detail !== undefined && { detail: report.detail }),
      ...(fix && { fix, id: '' }),
    };
    if (fix) withLazy(finding, 'id', () => findingIdOf(ruleFinding, inventory));
    causes.set(finding, cause);
    return isInMemory ? withLazy(finding, 'related', related) : finding;
  });
}

function operationsOf(
  { rule, report, workloads }: RuleFinding,
  inventory: Inventory,
): readonly Operation[] {
  const fault = { operation: rule.operation, breaks: report.breaks ?? rule.breaks };
  return operationsBrokenBy(fault).filter(
    (operation) =>
      workloads.length === 0 ||
      workloads.some((each) => operationsBrokenFor(each, fault, inventory).includes(operation)),
  );
}

export function referenceTo({ kind, namespace, name }: KubeObject): ObjectReference {
  return { kind, namespace, name };
}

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

function causeOf(finding: Finding): string {
  const { rule, severity, object, location } = finding;
  return JSON.stringify([
    rule,
    severity,
    object.kind,
    causes.get(finding)?.(object.name) ?? location,
  ]);
}
