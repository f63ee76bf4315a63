import { compareText, concatenated, groupBy, unique } from '../base/collections.ts';
import { locationOf } from '../base/source-file.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { operationsBrokenBy, operationsBrokenFor } from '../rules/impact.ts';
import { type Mark, type Operation, SEVERITIES } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';
import { excerptOf } from './excerpts/excerpt.ts';
import { faultOf } from './fault.ts';
import type { Owners } from './owners.ts';
import type { Finding, ObjectReference, RelatedLocation } from './result.ts';
import { type RuleFinding, safetyOf } from './run-rules.ts';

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
    const { message: label, location, excerpt } = relatedOf(report.marks[0]);
    return {
      rule: rule.id,
      severity,
      operation: rule.operation,
      operations: operationsOf(ruleFinding, inventory),
      message: report.message,
      object: referenceTo(report.object),
      fault: faultOf(report),
      location,
      label,
      related: report.marks.slice(1).map(relatedOf),
      help: report.help,
      units: unique(
        [report.object, ...workloads.map(({ object }) => object)].map(
          (each) => inventory.unitOf(each).name,
        ),
      ),
      workloads: workloads.map(({ object }) => referenceTo(object)),
      owners: owners?.ofFinding(ruleFinding, location, inventory) ?? [],
      ...(excerpt && { excerpt }),
      ...(report.processes && { processes: report.processes }),
      ...(report.detail !== undefined && { detail: report.detail }),
      ...(fix && { fix }),
    };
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

/** The related lines that only tie a finding to a manifest. The public result has no such field. */
const incidental = new WeakSet<RelatedLocation>();

function relatedOf({ at, label, isIncidental }: Mark): RelatedLocation {
  const place = at.locate();
  const excerpt = excerptOf(at, place);
  const related = { message: label, location: locationOf(place), ...(excerpt && { excerpt }) };
  if (isIncidental) incidental.add(related);
  return related;
}

/**
 * Puts all units' findings in order. Those that one edit would fix in several units, because they
 * come from the same lines of a shared base or chart, become one.
 */
export function mergeFindings(byUnit: readonly (readonly Finding[])[]): Finding[] {
  if (byUnit.length < 2) return inOrder(byUnit.flat());
  const merged = new Map<string, Finding>();
  for (const findings of byUnit) {
    // One template line can render several objects in a unit, and those stay apart.
    for (const [sources, alike] of groupBy(findings, sourcesOf)) {
      for (const [index, finding] of alike.entries()) {
        const earlier = merged.get(`${index} ${sources}`);
        merged.set(`${index} ${sources}`, earlier ? joined(earlier, finding) : finding);
      }
    }
  }
  return inOrder([...merged.values()]);
}

export function inOrder(findings: readonly Finding[]): Finding[] {
  return findings.toSorted(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
      compareText(a.location.file, b.location.file) ||
      (a.location.line ?? 0) - (b.location.line ?? 0),
  );
}

function joined(earlier: Finding, { units, workloads, owners }: Finding): Finding {
  const all = new Map([...earlier.workloads, ...workloads].map((each) => [nameOf(each), each]));
  return {
    ...earlier,
    units: [...earlier.units, ...units],
    workloads: [...all.values()],
    owners: unique([...earlier.owners, ...owners]),
  };
}

function sourcesOf({ rule, severity, object, location, related }: Finding): string {
  const name = location.line === undefined ? object.name : '';
  return JSON.stringify([
    rule,
    severity,
    object.kind,
    name,
    location,
    related.filter((each) => !incidental.has(each)).map((each) => each.location),
  ]);
}
