import { groupBy } from '../base/collections.ts';
import {
  nodeLike,
  POOL_LABELS,
  type PoolDescription,
  templatesOf,
} from '../kube/nodes/node-pool.ts';
import { admits, nodeRequirementsOf } from '../kube/nodes/node-selection.ts';
import { isControlPlane, type Node, readNode, zoneOf } from '../kube/nodes/node.ts';
import { poolsIn } from '../kube/nodes/pool-objects.ts';
import {
  blocksScheduling,
  isKnownEphemeralTaint,
  readTolerations,
  toleratesTaint,
  type Toleration,
} from '../kube/nodes/taint.ts';
import { type KubeObject, typeOf } from '../kube/objects/object.ts';
import type { Selector } from '../kube/objects/selector.ts';
import type { Pod } from '../kube/pods/pod.ts';
import { headerAmong } from './snapshot.ts';

export interface NodePool {
  /** Empty for real nodes that belong to no pool that we know of. */
  readonly name: string;
  readonly description: PoolDescription | undefined;
  readonly nodes: readonly Node[];
  /** What a new node would be, in each zone. */
  readonly templates: readonly Node[];
  /** How many nodes an autoscaler may add. */
  readonly room: number;
  /** Nothing says how many nodes it has, so `nodes` and `room` are only stand-ins. */
  readonly isSizeAssumed?: boolean;
  /** Its provider runs the autoscaler, if there is one, where no input can show it. */
  readonly mayAutoscale?: boolean;
  /** An upgrade adds nodes before it drains any. */
  readonly surges?: boolean;
}

/** The nodes that a unit's pods can run on. */
export interface NodeSet {
  readonly nodes: readonly Node[];
  readonly pools: readonly NodePool[];
  /** They are Node objects, not what some pool's description implies. */
  readonly isReal: boolean;
  /** We have reason to think that there are no others. Without it, no error may rest on them. */
  readonly isWhole: boolean;
  /** Nodes of another kind may be made on demand, as by a pool that has been scaled to zero. */
  readonly mayGainKinds?: boolean;
}

/** Past this, more nodes of one kind change no answer. */
const MOST_DESCRIBED_NODES = 1000;
const ASSUMED_POOL_SIZE = 3;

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
export function nodeSetOf(
  objects: readonly KubeObject[],
  settings: readonly PoolDescription[],
  isGiven: boolean,
): NodeSet | undefined {
  const real = [
    ...new Map(objects.filter(isNode).map((object) => [object.name, object])).values(),
  ].map(readNode);
  const descriptions = [
    ...groupBy([...objects.flatMap(poolsIn), ...settings], ({ name }) => name).values(),
  ].map((alike) => alike.reduce(withSettings));
  if (real.length > 0) return realNodeSet(real, descriptions, objects);
  if (descriptions.length === 0) return undefined;

  const pools = descriptions.map(describedPool);
  // Karpenter itself runs on nodes that it does not make, and a control plane is not all of a cluster.
  const isPart = ({ description, templates }: NodePool) =>
    templates.some(isControlPlane) || (description?.choices && settings.length === 0 && !isGiven);
  return {
    nodes: pools.flatMap(({ nodes }) => nodes),
    pools,
    isReal: false,
    isWhole: !pools.every(isPart),
    mayGainKinds: descriptions.some(({ isOpenEnded }) => isOpenEnded),
  };
}

function realNodeSet(
  nodes: readonly Node[],
  descriptions: readonly PoolDescription[],
  objects: readonly KubeObject[],
): NodeSet {
  const hasAutoscaler = objects.some(
    ({ kind, name }) => kind === 'Deployment' && name.includes('cluster-autoscaler'),
  );
  const members = groupBy(nodes, (node) => poolNameOf(node, descriptions));
  const running = [...members].map(([name, own]) => {
    const description = descriptions.find((each) => each.name === name);
    return realPool(name, own, description, hasAutoscaler);
  });
  const empty = descriptions.filter(({ name }) => !members.has(name)).map(emptyPool);
  const growsUndescribed = ({ description, room, mayAutoscale }: NodePool) =>
    mayAutoscale || (room > 0 && !description);
  return {
    nodes,
    pools: [...running, ...empty],
    isReal: true,
    isWhole: !hasPodsElsewhere(objects, nodes) && !isPartlyRead(objects),
    mayGainKinds:
      running.some(growsUndescribed) ||
      descriptions.some(({ isOpenEnded }) => isOpenEnded) ||
      nodes.some(({ labels }) => labels.get('eks.amazonaws.com/compute-type') === 'fargate'),
  };
}

/** The pods of other namespaces can satisfy an affinity, and Karpenter's pools can make any node. */
function isPartlyRead(objects: readonly KubeObject[]): boolean {
  const header = headerAmong(objects);
  return (
    header !== undefined &&
    (header.namespace !== undefined || header.unlistedResources.includes('nodepools'))
  );
}

function hasPodsElsewhere(objects: readonly KubeObject[], nodes: readonly Node[]): boolean {
  const names = new Set(nodes.map(({ name }) => name));
  return objects.some(({ kind, field }) => {
    const node = kind === 'Pod' ? field.get('spec', 'nodeName').text() : undefined;
    return node && !names.has(node) && field.get('status', 'phase').value === 'Running';
  });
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

/** The description that its provider's label names, else the one whose labels it has, else that label alone. */
function poolNameOf({ labels }: Node, descriptions: readonly PoolDescription[]): string {
  const named = [...POOL_LABELS.keys()].map((key) => labels.get(key)).find(Boolean);
  const hasLabelsOf = (pool: PoolDescription) =>
    pool.labels.size > 0 && [...pool.labels].every(([key, value]) => labels.get(key) === value);
  const description =
    descriptions.find(({ name }) => name === named) ?? descriptions.find(hasLabelsOf);
  return description?.name ?? named ?? '';
}

function realPool(
  name: string,
  nodes: readonly Node[],
  description: PoolDescription | undefined,
  hasAutoscaler: boolean,
): NodePool {
  const hasLabel = (...keys: string[]) =>
    nodes.some(({ labels }) => keys.some((key) => labels.has(key)));
  const isKarpenters = hasLabel('karpenter.sh/nodepool', 'karpenter.sh/provisioner-name');
  const hidesAutoscaler = hasLabel(
    'cloud.google.com/gke-nodepool',
    'kubernetes.azure.com/agentpool',
  );
  const isSized = (description?.mostNodes ?? description?.size) !== undefined;
  const grows = isKarpenters || (hasAutoscaler && !nodes.every(isControlPlane));
  const kinds = groupBy(nodes.map(asNew), (node) => JSON.stringify([zoneOf(node), node.taints]));
  return {
    name,
    description,
    nodes,
    templates: description?.choices
      ? templatesOf(description)
      : [...kinds.values()].flatMap((alike) => alike.slice(0, 1)),
    room: Math.max(0, (description?.mostNodes ?? (grows ? Infinity : 0)) - nodes.length),
    mayAutoscale: hidesAutoscaler && !isSized,
    surges: description?.surges || hidesAutoscaler || hasLabel('eks.amazonaws.com/nodegroup'),
  };
}

/** Without what has happened to it since it was made. */
export function asNew(node: Node): Node {
  return {
    ...node,
    isCordoned: false,
    taints: node.taints.filter((taint) => !isKnownEphemeralTaint(taint)),
  };
}

function describedPool(description: PoolDescription): NodePool {
  const { name, size, zones, surges } = description;
  const most = description.mostNodes ?? size ?? Infinity;
  const assumed = Math.min(most, Math.max(ASSUMED_POOL_SIZE, zones.length));
  const length = Math.min(size ?? assumed, MOST_DESCRIBED_NODES);
  const templates = templatesOf(description);
  const nodes = Array.from({ length }, (_, at) => templates[at % templates.length])
    .filter((template) => template !== undefined)
    .map((template, at) => nodeLike(template, `${name}-${at + 1}`));
  const room = Math.max(0, most - length);
  return { name, description, nodes, templates, room, isSizeAssumed: size === undefined, surges };
}

/** The real nodes are known, and none is of this pool. */
function emptyPool(description: PoolDescription): NodePool {
  const { name, size, mostNodes } = description;
  const templates = templatesOf(description);
  return { name, description, nodes: [], templates, room: mostNodes ?? size ?? 0 };
}

/** Every real node, and one of each kind that a description implies. Those have their pool's name. */
export function possibleNodes({ pools, isReal }: NodeSet): Node[] {
  return pools.flatMap(({ nodes, room, templates }) => {
    const described = templates.filter((each) => each.described);
    if (isReal) return room > 0 ? [...nodes, ...described] : nodes;
    return nodes.length + room > 0 ? described : [];
  });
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
      (taint) =>
        !blocksScheduling(taint) ||
        isKnownEphemeralTaint(taint) ||
        toleratesTaint(tolerations, taint),
    )
  );
}

export function daemonRunsIn(nodeSet: NodeSet, pod: Pod): boolean {
  const [terms, tolerations] = [
    nodeRequirementsOf(pod),
    readTolerations(pod.spec.get('tolerations')),
  ];
  return possibleNodes(nodeSet).some((node) => suits(node, terms, tolerations));
}
