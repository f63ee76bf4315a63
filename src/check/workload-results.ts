import { append, unique } from '../base/collections.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { scopesOf } from '../rules/scopes.ts';
import type { AnalysedUnit } from './analyse.ts';
import { referenceTo } from './findings.ts';
import type { Owners } from './owners.ts';
import type { WorkloadResult } from './result.ts';
import { Verdicts } from './verdicts.ts';

/** What a workload's `unseen` lists, besides the resources that a cluster did not list. */
const NAMED_NEEDS = ['image', 'source'] as const;

/** Makes the rows of the table for one unit. The pods of `helm test` get none, since no operation concerns them. */
export function workloadResultsOf(
  unit: AnalysedUnit,
  owners: Owners,
  targetVersion: KubeVersion,
): WorkloadResult[] {
  const { inventory, findings, hidden, accepted, levels } = unit;
  const verdicts = new Verdicts(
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
  return deployedWorkloads(inventory).map((workload) => {
    const { lacks, ...judged } = verdicts.of(workload);
    return {
      ...referenceTo(workload.object),
      unit: inventory.unit.name,
      unseen: [
        ...unseenOfAll,
        ...NAMED_NEEDS.filter((need) => lacks.some(({ needs }) => needs.includes(need))),
      ],
      ...judged,
      owner: owners.of(workload.object, inventory, workload),
      scopes: scopesOf(workload, unit),
      failing: failing.get(workload) ?? [],
    };
  });
}

export function deployedWorkloads({ workloads }: Inventory): Workload[] {
  return workloads.filter(({ hook }) => !hook?.isTest);
}
