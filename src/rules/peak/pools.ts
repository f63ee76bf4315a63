import { groupBy } from '../../base/collections.ts';
import { matchesGlob } from '../../base/wildcard.ts';
import { type NodePool, type NodeSet, suits } from '../../inventory/node-set.ts';
import { POOL_LABELS } from '../../kube/nodes/node-pool.ts';
import { nodeRequirementsOf } from '../../kube/nodes/node-selection.ts';
import { isControlPlane, type Node } from '../../kube/nodes/node.ts';
import {
  blocksScheduling,
  isKnownEphemeralTaint,
  readTolerations,
  type Taint,
} from '../../kube/nodes/taint.ts';
import type { Selector } from '../../kube/objects/selector.ts';
import { HOSTNAME_LABEL } from '../../kube/pods/pod-affinity.ts';
import type { Workload } from '../../kube/workloads/workload.ts';

/** Nodes that are alike in what is meant to keep pods on or off them. */
export interface PoolView {
  /** "the pool edge", or "the nodes like node-1" for those of no named pool. */
  readonly title: string;
  readonly pool: NodePool;
  readonly sample: Node;
  /** One node for each set of labels, such as one in each zone. */
  readonly kinds: readonly Node[];
  readonly taints: readonly Taint[];
}

/** Labels with which people say what a pool is for. */
const ROLE_LABEL = /^(node-role(\.kubernetes\.io)?\/|(.*\/)?(dedicated|(node-?)?role)$)/;
const SPECIAL_ROLE =
  /(^|[-_./])(front-?end|ingress|edge|gateway|system|infra|monitoring|observability)s?($|[-_.])/;

/** Real nodes of no named pool are told apart by their taints and roles. The control plane is nobody's choice. */
export function poolViewsOf({ pools }: NodeSet): PoolView[] {
  return pools.flatMap((pool) => {
    const nodes = pool.nodes.length === 0 && pool.room > 0 ? pool.templates : pool.nodes;
    const groups = groupBy(
      nodes.filter((node) => !isControlPlane(node)),
      (node) => JSON.stringify([lastingTaintsOf(node), pool.name || roleLabelOf(node)]),
    );
    return [...groups.values()].flatMap(([sample, ...others]) => {
      if (!sample) return [];
      const title = pool.name ? `the pool ${pool.name}` : `the nodes like ${sample.name}`;
      const kinds = [...new Map([sample, ...others].map((node) => [kindOf(node), node])).values()];
      return { title, pool, sample, kinds, taints: lastingTaintsOf(sample) };
    });
  });
}

function lastingTaintsOf({ taints }: Node): Taint[] {
  return taints.filter((taint) => blocksScheduling(taint) && !isKnownEphemeralTaint(taint));
}

function kindOf({ labels }: Node): string {
  return JSON.stringify([...labels].filter(([key]) => key !== HOSTNAME_LABEL));
}

/** The label that sets a node aside for something other than applications, as kubectl would show it. */
export function roleLabelOf({ labels }: Node): string | undefined {
  const setsAside = ([key, value]: [string, string]) =>
    ROLE_LABEL.test(key) &&
    (key.endsWith('dedicated') || SPECIAL_ROLE.test(key) || SPECIAL_ROLE.test(value));
  const [key, value] = [...labels].find(setsAside) ?? [];
  return value && value !== 'true' ? `${key}=${value}` : key;
}

export function viewsOpenTo({ pod }: Workload, views: readonly PoolView[]): PoolView[] {
  const terms = nodeRequirementsOf(pod);
  const tolerations = readTolerations(pod.spec.get('tolerations'));
  return views.filter(({ kinds, pool }) =>
    kinds.some((node) =>
      suits(
        node,
        terms.filter((term) => !namesAnotherPool(term, node, pool)),
        tolerations,
      ),
    ),
  );
}

/** A described node may have any provider's labels, but the one for its pool would hold its own name. */
function namesAnotherPool(term: Selector, { labels }: Node, { name }: NodePool): boolean {
  return term.some(
    ({ key, operator, values }) =>
      POOL_LABELS.has(key) && !labels.has(key) && operator === 'In' && !values.includes(name),
  );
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

/** A label that its nodes have and those of the other pools do not, if there is one. */
export function ownLabelOf(
  view: PoolView,
  others: readonly PoolView[],
): [key: string, value: string] | undefined {
  const own = [...view.sample.labels].filter(
    ([key, value]) =>
      !/hostname$|zone$|region$/.test(key) &&
      view.kinds.every(({ labels }) => labels.get(key) === value) &&
      others.every(({ kinds }) => kinds.every(({ labels }) => labels.get(key) !== value)),
  );
  return (
    own.find(([key]) => !key.includes('.')) ?? own.find(([key]) => POOL_LABELS.has(key)) ?? own[0]
  );
}
