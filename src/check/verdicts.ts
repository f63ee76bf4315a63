import type { Images } from '../inventory/images.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Workload } from '../kube/workload.ts';
import type { Operation } from '../rules/rule.ts';
import { getOrCreate, unique } from '../source/collections.ts';
import { referenceTo } from './findings.ts';
import type { Judgement } from './judge.ts';
import type { Verdict, WorkloadResult } from './result.ts';

type Verdicts = Record<Operation, Verdict>;

const allClear = (): Verdicts => ({
  deploy: 'clear',
  drain: 'clear',
  restart: 'clear',
  upgrade: 'clear',
  peak: 'clear',
});

export function verdictsOf(
  inventory: Inventory,
  images: Images,
  judgements: readonly Judgement[],
): WorkloadResult[] {
  const byWorkload = new Map<Workload, Verdicts>();
  for (const { rule, severity, workloads } of judgements) {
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
  const ofAll = unique([...(inventory.fleet ? [] : ['nodes']), ...inventory.unread]);
  return inventory.workloads.map((workload) => ({
    ...referenceTo(workload.object),
    unit: inventory.unit.name,
    unseen: [...ofAll, ...(images.isSeen(workload) ? [] : ['image'])],
    verdicts: byWorkload.get(workload) ?? allClear(),
  }));
}
