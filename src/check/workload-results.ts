import { append, unique } from '../base/collections.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { type Operation, OPERATIONS } from '../rules/rule.ts';
import { scopesOf } from '../rules/scopes.ts';
import { environmentOf } from '../sources/environment-name.ts';
import type { AnalysedUnit } from './analyse.ts';
import { referenceTo } from './findings.ts';
import type { Owners } from './owners.ts';
import { VERDICTS, type WorkloadResult } from './result.ts';
import { Verdicts } from './verdicts.ts';

/** What a workload's `unseen` lists, besides the resources that a cluster did not list. */
const NAMED_NEEDS = ['image', 'source'] as const;

interface Row {
  readonly object: KubeObject;
  readonly result: WorkloadResult;
}

/** Makes the rows of the table for one unit. The pods of `helm test` get none, since no operation concerns them. */
export function workloadResultsOf(
  unit: AnalysedUnit,
  owners: Owners,
  targetVersion: KubeVersion,
): Row[] {
  const { inventory, findings, hidden, accepted, levels } = unit;
  const judge = new Verdicts(
    { ...unit, findings: [...findings, ...hidden] },
    levels,
    targetVersion,
  );
  const failing = new Map<Workload, string[]>();
  for (const { rule, workloads } of [...findings, ...accepted])
    for (const workload of workloads)
      if (!failing.get(workload)?.includes(rule.id)) append(failing, workload, rule.id);

  const unseenOfAll = unique([
    ...(inventory.nodeSet ? [] : ['nodes']),
    ...inventory.unlistedResources,
  ]);
  const environment = environmentOf(inventory.unit);
  return deployedWorkloads(inventory).map((workload) => {
    const { object } = workload;
    const { verdicts, notes, lacks } = judge.of(workload);
    const result = {
      ...referenceTo(object),
      unit: inventory.unitOf(object).name,
      environment,
      unseen: unseenOfAll.concat(
        NAMED_NEEDS.filter((need) => lacks.some(({ needs }) => needs.includes(need))),
      ),
      verdicts,
      notes,
      owner: owners.of(object, inventory, workload),
      scopes: scopesOf(workload, unit),
      failing: failing.get(workload) ?? [],
      ...(inventory.unit.environment !== undefined && { isEnvironmentDeclared: true }),
    };
    return { object, result };
  });
}

/** A workload that alternative set-ups share is judged in each, and has one row with the worst of them. */
export function oneRowEach(rows: readonly Row[]): WorkloadResult[] {
  const byObject = new Map<KubeObject, WorkloadResult>();
  for (const { object, result } of rows) {
    const other = byObject.get(object);
    byObject.set(object, other ? worstOf(other, result) : result);
  }
  return [...byObject.values()];
}

function worstOf(one: WorkloadResult, other: WorkloadResult): WorkloadResult {
  const verdicts = { ...one.verdicts };
  const worse = OPERATIONS.filter(
    (each) => VERDICTS.indexOf(other.verdicts[each]) < VERDICTS.indexOf(one.verdicts[each]),
  );
  for (const operation of worse) verdicts[operation] = other.verdicts[operation];
  const notesFor = (result: WorkloadResult, isWanted: (operation: Operation) => boolean) =>
    result.notes
      .map((note) => ({ ...note, operations: note.operations.filter(isWanted) }))
      .filter(
        ({ verdict, operations }) =>
          operations.length > 0 || (verdict === 'unseen' && result === one),
      );
  return {
    ...one,
    verdicts,
    notes: [
      ...notesFor(one, (each) => !worse.includes(each)),
      ...notesFor(other, (each) => worse.includes(each)),
    ],
    scopes: unique([...one.scopes, ...other.scopes]),
    failing: unique([...one.failing, ...other.failing]),
  };
}

export function deployedWorkloads({ workloads }: Inventory): Workload[] {
  return workloads.filter(({ hook }) => !hook?.isTest);
}
