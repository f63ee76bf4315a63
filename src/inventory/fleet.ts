import { type Node, readNode, zoneOf } from '../kube/node.ts';
import { nodeLike, POOL_LABELS, type PoolDescription, templatesOf } from '../kube/node-pool.ts';
import { admits, nodeRequirementsOf } from '../kube/node-selection.ts';
import { type KubeObject, typeOf } from '../kube/object.ts';
import type { Pod } from '../kube/pod.ts';
import { poolsIn } from '../kube/pool-objects.ts';
import type { Selector } from '../kube/selector.ts';
import { isPassing, readTolerations, repels, tolerates, type Toleration } from '../kube/taint.ts';
import { groupBy } from '../source/collections.ts';

export interface NodePool {
  /** Empty for real nodes that belong to no pool that we know of. */
  readonly name: string;
  readonly description: PoolDescription | undefined;
  readonly nodes: readonly Node[];
  /** What a new node would be, in each zone. */
  readonly templates: readonly Node[];
  /** How many nodes an autoscaler may add. */
  readonly room: number;
}

/** The nodes that a unit's pods can run on. */
export interface Fleet {
  readonly nodes: readonly Node[];
  readonly pools: readonly NodePool[];
  /** They are Node objects, not what some pool's description implies. */
  readonly isReal: boolean;
  /** We have reason to think that there are no others. Without it, no error may rest on them. */
  readonly isWhole: boolean;
}

/** Past this, more nodes of one kind change no answer. */
const MOST_DESCRIBED_NODES = 1000;

function isNode(object: KubeObject): boolean {
  return object.kind === 'Node' && typeOf(object) === 'Node';
}

export function describesNodes(object: KubeObject): boolean {
  return isNode(object) || poolsIn(object).length > 0;
}

/**
 * @param settings The `pools` of the settings, which add to a pool of the same name or describe a new one.
 * @param isGiven The user named these objects as the nodes.
 */
export function fleetOf(
  objects: readonly KubeObject[],
  settings: readonly PoolDescription[],
  isGiven: boolean,
): Fleet | undefined {
  const real = [
    ...new Map(objects.filter(isNode).map((object) => [object.name, object])).values(),
  ].map(readNode);
  const found = objects.flatMap(poolsIn);
  const descriptions = [...groupBy([...found, ...settings], ({ name }) => name).values()].map(
    (alike) => alike.reduce(withSettings),
  );
  if (real.length + descriptions.length === 0) return undefined;

  const isAutoscaled = objects.some(
    ({ kind, name }) => kind === 'Deployment' && name.endsWith('cluster-autoscaler'),
  );
  const members = groupBy(real, (node) => poolNameOf(node, descriptions));
  const described = descriptions
    .filter(({ name }) => !members.has(name))
    .map((each) => describedPool(each, real.length > 0));
  const pools = [
    ...[...members].map(([name, nodes]) =>
      realPool(
        name,
        nodes,
        descriptions.find((each) => each.name === name),
        isAutoscaled,
      ),
    ),
    ...described,
  ];
  // Karpenter itself runs on nodes that it does not make.
  const isOnlyKarpenter =
    real.length + settings.length === 0 && found.every(({ choices }) => choices !== undefined);
  return {
    nodes: real.length > 0 ? real : pools.flatMap(({ nodes }) => nodes),
    pools,
    isReal: real.length > 0,
    isWhole: isGiven || !isOnlyKarpenter,
  };
}

function withSettings(pool: PoolDescription, set: PoolDescription): PoolDescription {
  return {
    ...pool,
    labels: new Map([...pool.labels, ...set.labels]),
    taints: set.taints.length > 0 ? set.taints : pool.taints,
    zones: set.zones.length > 0 ? set.zones : pool.zones,
    allocatable: set.allocatable ?? pool.allocatable,
    size: set.size ?? pool.size,
    mostNodes: set.mostNodes ?? pool.mostNodes,
    role: set.role,
    workloads: set.workloads,
  };
}

function poolNameOf({ labels }: Node, descriptions: readonly PoolDescription[]): string {
  const named = [...POOL_LABELS.keys()].map((key) => labels.get(key)).find(Boolean);
  const byLabels = descriptions.find(
    (pool) =>
      pool.labels.size > 0 && [...pool.labels].every(([key, value]) => labels.get(key) === value),
  );
  return (
    (descriptions.some(({ name }) => name === named) ? named : (byLabels?.name ?? named)) ?? ''
  );
}

function realPool(
  name: string,
  nodes: readonly Node[],
  description: PoolDescription | undefined,
  isAutoscaled: boolean,
): NodePool {
  const isKarpenters = nodes.some(({ labels }) => labels.has('karpenter.sh/nodepool'));
  const most =
    description?.mostNodes ?? (isKarpenters || (isAutoscaled && name !== '') ? Infinity : 0);
  const onePerZone = [...groupBy(nodes, zoneOf).values()].flatMap((alike) => alike.slice(0, 1));
  return {
    name,
    description,
    nodes,
    templates: description?.choices ? templatesOf(description) : onePerZone.map(asNew),
    room: Math.max(0, most - nodes.length),
  };
}

/** Without what has happened to it since it was made. */
export function asNew(node: Node): Node {
  return { ...node, isCordoned: false, taints: node.taints.filter((taint) => !isPassing(taint)) };
}

/** @param isEmpty The real nodes are known, and none is of this pool. */
function describedPool(description: PoolDescription, isEmpty: boolean): NodePool {
  const { name, size = 1, mostNodes = size } = description;
  const templates = templatesOf(description);
  const length = isEmpty ? 0 : Math.min(size, MOST_DESCRIBED_NODES);
  const nodes = Array.from({ length }, (_, at) => templates[at % templates.length] ?? [])
    .flat()
    .map((template, at) => nodeLike(template, `${name}-${at + 1}`));
  return {
    name,
    description,
    nodes,
    templates,
    room: Math.max(0, mostNodes - (isEmpty && description.size === undefined ? mostNodes : length)),
  };
}

/** Every node that there is, and one of each kind that a pool may add. */
export function possibleNodes({ nodes, pools }: Fleet): Node[] {
  return [...nodes, ...pools.flatMap(({ room, templates }) => (room > 0 ? templates : []))];
}

/** Whether a node is one that a pod may use, whatever is on it or the matter with it just now. */
export function suits(
  node: Node,
  nodeTerms: readonly Selector[],
  tolerations: readonly Toleration[],
): boolean {
  return (
    admits(node, nodeTerms) &&
    node.taints.every(
      (taint) => !repels(taint) || isPassing(taint) || tolerates(tolerations, taint),
    )
  );
}

export function daemonRunsIn(fleet: Fleet, pod: Pod): boolean {
  const [terms, tolerations] = [
    nodeRequirementsOf(pod),
    readTolerations(pod.spec.get('tolerations')),
  ];
  return possibleNodes(fleet).some((node) => suits(node, terms, tolerations));
}
