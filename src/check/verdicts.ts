import { append, getOrCreate, unique } from '../base/collections.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import type { Operation } from '../rules/rule.ts';
import { scopesOf } from '../rules/scopes.ts';
import type { AnalysedUnit } from './analyse.ts';
import type { Owners } from './owners.ts';
import type { Verdict, WorkloadResult } from './result.ts';

type Verdicts = Record<Operation, Verdict>;

const allClear = (): Verdicts => ({
  deploy: 'clear',
  drain: 'clear',
  restart: 'clear',
  upgrade: 'clear',
  peak: 'clear',
});

export function verdictsOf(unit: AnalysedUnit, owners: Owners): WorkloadResult[] {
  const { inventory, images, findings, accepted } = unit;
  const byWorkload = new Map<Workload, Verdicts>();
  for (const { rule, severity, workloads } of findings) {
    if (severity === 'advice') continue;
    // Upgrading a cluster drains every node.
    const operations: Operation[] =
      rule.operation === 'drain' ? ['drain', 'upgrade'] : [rule.operation];
    for (const workload of workloads) {
      const verdicts = getOrCreate(byWorkload, workload, allClear);
      for (const operation of operations) {
        if (verdicts[operation] !== 'fails')
          verdicts[operation] = severity === 'error' ? 'fails' : 'at-risk';
      }
    }
  }
  const failing = new Map<Workload, string[]>();
  for (const { rule, workloads } of [...findings, ...accepted])
    for (const workload of workloads)
      if (!failing.get(workload)?.includes(rule.id)) append(failing, workload, rule.id);
  const unseen = unique([...(inventory.nodeSet ? [] : ['nodes']), ...inventory.unlistedResources]);
  const unseenWithImage = [...unseen, 'image'];
  return inventory.workloads.map((workload) => ({
    kind: workload.object.kind,
    namespace: workload.object.namespace,
    name: workload.object.name,
    unit: inventory.unit.name,
    unseen: images.isSeen(workload) ? unseen : unseenWithImage,
    verdicts: byWorkload.get(workload) ?? allClear(),
    owner: owners.of(workload.object, inventory, workload),
    scopes: scopesOf(workload, unit),
    failing: failing.get(workload) ?? [],
  }));
}
