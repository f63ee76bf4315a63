import { matchesGlob } from '../../image/glob.ts';
import { type Fleet, type NodePool, suits } from '../../inventory/fleet.ts';
import type { Node } from '../../kube/node.ts';
import { POOL_LABELS } from '../../kube/node-pool.ts';
import { nodeRequirementsOf } from '../../kube/node-selection.ts';
import { isPassing, readTolerations, repels, type Taint } from '../../kube/taint.ts';
import type { Workload } from '../../kube/workload.ts';
import { groupBy } from '../../source/collections.ts';

/** Nodes that are alike in what is meant to keep pods on or off them. */
export interface PoolView {
  readonly name: string;
  readonly pool: NodePool;
  readonly sample: Node;
  readonly taints: readonly Taint[];
}

const CONTROL_PLANE = /^node-role\.kubernetes\.io\/(master|control-plane)$/;

/** Real nodes of no named pool are told apart by their taints. The control plane is nobody's choice. */
export function poolViewsOf({ pools }: Fleet): PoolView[] {
  const lasting = ({ taints }: Node) =>
    taints.filter((taint) => repels(taint) && !isPassing(taint));
  return pools.flatMap((pool) => {
    const nodes = pool.nodes.length > 0 ? pool.nodes : pool.room > 0 ? pool.templates : [];
    return [...groupBy(nodes, (node) => JSON.stringify(lasting(node))).values()]
      .flatMap((alike) => alike.slice(0, 1))
      .filter(({ labels }) => ![...labels.keys()].some((key) => CONTROL_PLANE.test(key)))
      .map((sample) => ({
        name: pool.name || `of ${sample.name}`,
        pool,
        sample,
        taints: lasting(sample),
      }));
  });
}

export function viewsOpenTo({ pod }: Workload, views: readonly PoolView[]): PoolView[] {
  const [terms, tolerations] = [
    nodeRequirementsOf(pod),
    readTolerations(pod.spec.get('tolerations')),
  ];
  return views.filter(({ sample }) => suits(sample, terms, tolerations));
}

/** Whether the settings say that a workload belongs in a pool. */
export function belongsIn(
  { object: { namespace, kind, name } }: Workload,
  { description }: NodePool,
): boolean {
  const names = [
    name,
    `${kind}/${name}`,
    `${namespace}/${name}`,
    `${namespace}/${kind}/${name}`,
  ].map((each) => each.toLowerCase());
  return (description?.workloads ?? []).some((pattern) =>
    names.some((each) => matchesGlob(each, pattern.toLowerCase())),
  );
}

/** A label that its nodes have and those of the other pools do not, as a selector would give it. */
export function ownLabelOf(view: PoolView, others: readonly PoolView[]): string | undefined {
  const own = [...view.sample.labels].filter(
    ([key, value]) =>
      !/hostname$|zone$|region$/.test(key) &&
      others.every(({ sample }) => sample.labels.get(key) !== value),
  );
  const [key, value] =
    own.find(([each]) => !each.includes('.')) ??
    own.find(([each]) => POOL_LABELS.has(each)) ??
    own[0] ??
    [];
  return key && `${key}: ${/^(true|false|\d*)$/.test(value ?? '') ? `"${value}"` : value}`;
}
