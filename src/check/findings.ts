import { concatenated, groupBy, unique, withLazy } from '../base/collections.ts';
import { Field } from '../base/field.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { operationsBrokenBy, operationsBrokenFor } from '../rules/impact.ts';
import type { Operation } from '../rules/rule.ts';
import { faultOf } from './fault.ts';
import { findingIdOf } from './finding-id.ts';
import { safetyOf } from './fix-safety.ts';
import { type FindingLines, linesOf } from './mark-lines.ts';
import type { Owners } from './owners.ts';
import type { Finding, ObjectReference } from './result.ts';
import type { RuleFinding } from './run-rules.ts';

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

/** Returns a key that is the same for the findings that one edit would mend. */
export function causeOf(finding: Finding): string {
  const { rule, severity, object, location } = finding;
  return JSON.stringify([
    rule,
    severity,
    object.kind,
    causes.get(finding)?.(object.name) ?? location,
  ]);
}
