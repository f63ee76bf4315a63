import { asNew, type Fleet, type NodePool, possibleNodes } from '../inventory/fleet.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Node } from '../kube/node.ts';
import { requiredNodeTerms, withoutNodeName } from '../kube/node-selection.ts';
import type { Demands } from '../kube/scheduling/demands.ts';
import { lackingResource, lastingObstacle } from '../kube/scheduling/node-filters.ts';
import type { Obstacle } from '../kube/scheduling/obstacle.ts';
import { Host } from '../kube/scheduling/occupancy.ts';
import { isDormant, type Workload } from '../kube/workload.ts';
import { decisiveFilter, describeObstacles, groupObstacles } from '../simulate/aftermath.ts';
import type { NoRoom } from '../simulate/room.ts';
import { podsOf } from '../simulate/rollout.ts';
import { arbitraryFleet } from '../simulate/scene/arbitrary-fleet.ts';
import { sceneOf } from '../simulate/scene/build.ts';
import type { Scene, Subject } from '../simulate/scene/scene.ts';
import { showsPlacement } from '../simulate/shows-placement.ts';
import { stage } from '../simulate/stage.ts';
import { isActive, type Pod } from '../simulate/world/pod.ts';
import type { World } from '../simulate/world/world.ts';
import { getOrCreate } from '../source/collections.ts';
import type { Field } from '../source/field.ts';
import { type Mark, mark } from './rule.ts';
import { nameOf } from './wording.ts';

/** A unit's pods on its nodes: where the input shows them, or else where the scheduler would put them. */
export class Placement {
  readonly world: World;
  readonly #subjects = new Map<Workload | undefined, Subject>();

  constructor(readonly scene: Scene) {
    this.world = stage(scene, 0, false);
    for (const { subject } of [...scene.controllers, ...scene.pods])
      this.#subjects.set(subject.workload, subject);
  }

  /** Those that have a node, or are waiting for one. */
  podsOf(workload: Workload): Pod[] {
    const subject = this.#subjects.get(workload);
    return subject ? podsOf(this.world, subject).filter(isActive) : [];
  }

  /** Whether a lack of room that is found here may be an error. */
  get isProof(): boolean {
    return this.scene.fleet.isWhole && !this.scene.isPlacementAssumed;
  }

  /**
   * The workload with only the pods that we did not have to place. What finds no room there finds
   * none however the others are arranged. Nothing if it needs others near it.
   */
  alone(workload: Workload): Placement | undefined {
    const { scene } = this;
    const isKept = ({ subject, type, isAssumed }: Scene['controllers'][number]) =>
      subject.workload === workload || type === 'daemon' || !isAssumed;
    if (
      !scene.fleet.isWhole ||
      this.podsOf(workload).some(({ demands }) => demands.affinity.length > 0)
    )
      return undefined;
    const pods = scene.pods.filter(({ node }) => node !== undefined);
    return new Placement({ ...scene, pods, controllers: scene.controllers.filter(isKept) });
  }
}

const placements = new WeakMap<Inventory, Placement>();
const livePlacements = new WeakMap<Inventory, Placement | null>();

/** Nothing if no nodes are known, or if the pods run on nodes that are only described. */
export function placementOf(inventory: Inventory): Placement | undefined {
  const { fleet } = inventory;
  if (!fleet || (!fleet.isReal && showsPlacement(inventory))) return undefined;
  return getOrCreate(placements, inventory, () => new Placement(sceneOf(inventory, fleet)));
}

/** For what needs only the pods that the input shows, whether or not it has their nodes. */
export function livePlacementOf(inventory: Inventory): Placement | undefined {
  const place = () =>
    placementOf(inventory) ?? new Placement(sceneOf(inventory, arbitraryFleet(inventory)));
  return (
    getOrCreate(livePlacements, inventory, () => (showsPlacement(inventory) ? place() : null)) ??
    undefined
  );
}

/** Whether it will ever ask for a node. A DaemonSet that matches none simply has no pods. */
export function willMakePods(workload: Workload, inventory: Inventory): boolean {
  const status = workload.object.field.get('status');
  const isOver = (field: Field) => /^(Succeeded|Failed|Complete)$/.test(field.text() ?? '');
  const hasEnded =
    status.get('completionTime').isSet ||
    isOver(status.get('phase')) ||
    (workload.kind === 'Job' &&
      status
        .get('conditions')
        .items()
        .some((condition) => isOver(condition.get('type'))));
  return (
    workload.kind !== 'DaemonSet' &&
    !hasEnded &&
    !isDormant(workload) &&
    inventory.hasPods(workload)
  );
}

/** It names its node, or is placed by rules that we do not know. */
export function bypassesScheduler({ pod: { spec } }: Workload, running?: Demands): boolean {
  // A webhook can give the pods a scheduler that their template does not show, as Fargate's does.
  const schedulers = [spec, running?.pod.spec].map((each) => each?.get('schedulerName').text());
  return (
    spec.get('nodeName').isSet || schedulers.some((name) => name && name !== 'default-scheduler')
  );
}

/** As the end of a sentence that says that a pod has no node. */
export function untilGrown({ name, room, mayAutoscale }: NodePool): string {
  const pool = name === '' ? 'its pool' : `the pool ${name}`;
  if (room > 0) return `until ${pool} has added a node`;
  return mayAutoscale
    ? `unless ${pool} autoscales`
    : `unless an upgrade has added a node to ${pool}`;
}

/** An error that rests on the nodes points at them, so that it is seen which files it needs. */
export function fleetMark({ nodes: [first] }: Fleet): Mark[] {
  return first ? [mark(first.field, first.described ? 'describes the nodes' : 'a node')] : [];
}

/** The cause of findings that come from a workload's having no node that suits it. */
export function noSuitableNode(workload: Workload): string {
  return `no suitable node: ${nameOf(workload)}`;
}

export function explainNoRoom({ obstacles }: Pick<NoRoom, 'obstacles'>): string {
  const text = describeObstacles(groupObstacles(obstacles));
  // A node's name keeps its case.
  return `${text.replace(/^each of /, 'Each of ').replace(/^there is /, 'There is ')}.`;
}

/** The line of a workload that keeps its pod off the node which comes closest to taking it. */
export function obstacleMark(
  { pod, spec }: Workload,
  { obstacles }: Pick<NoRoom, 'obstacles'>,
  demands: Demands,
): Mark {
  const selector = pod.spec.get('nodeSelector');
  const required = (type: string) =>
    pod.spec.get('affinity', type, 'requiredDuringSchedulingIgnoredDuringExecution');
  const port = pod.containers
    .flatMap(({ ports }) => ports)
    .find(({ number, field }) =>
      demands.hostPorts.some((each) => each.port === (field.get('hostPort').count() ?? number)),
    );
  const marks: Readonly<Record<Obstacle['filter'], () => Mark>> = {
    cordon: () => mark(spec, 'has no other node to go to'),
    taint: () =>
      mark(
        selector.isSet ? selector : pod.spec.get('tolerations'),
        'the nodes that are left have taints that it does not tolerate',
      ),
    'node-affinity': () =>
      mark(selector.isSet ? selector : requiredNodeTerms(pod), 'rules out the nodes that are left'),
    'host-port': () => mark(port?.field ?? pod.spec, 'only one pod on a node can take this port'),
    resources: () =>
      mark(
        pod.containers.map(({ field }) => field.get('resources')).find(({ isSet }) => isSet) ??
          pod.spec,
        'asks for more than is free',
      ),
    volume: () =>
      mark(
        pod.spec.get('volumes').isSet ? pod.spec.get('volumes') : spec.get('volumeClaimTemplates'),
        'ties it to where its volume is',
      ),
    spread: () =>
      mark(pod.spec.get('topologySpreadConstraints'), 'allows it only where it cannot go'),
    'pod-affinity': () => mark(required('podAffinity'), 'needs another pod near it'),
    'pod-anti-affinity': () =>
      mark(required('podAntiAffinity'), 'keeps it off the nodes that are left'),
  };
  return marks[decisiveFilter(obstacles)]();
}

/** Why a node would not take a pod even if it were empty and well. */
export function unsuitability(demands: Demands, node: Node): Obstacle | undefined {
  const fresh = asNew(node);
  // Nobody knows what a described node will be called.
  const nodeTerms = node.described ? withoutNodeName(demands.nodeTerms) : demands.nodeTerms;
  return lastingObstacle({ ...demands, nodeTerms }, fresh) ?? sizeObstacle(demands, fresh);
}

function sizeObstacle(demands: Demands, node: Node): Obstacle | undefined {
  const resource = lackingResource(demands, new Host(node));
  return resource === undefined
    ? undefined
    : { filter: 'resources', reason: `has too little ${resource}, even when empty` };
}

const kindsOfNode = new WeakMap<Fleet, Node[]>();

export function fitsSomewhere(demands: Demands, fleet: Fleet): boolean {
  return getOrCreate(kindsOfNode, fleet, () => possibleNodes(fleet)).some(
    (node) => unsuitability(demands, node) === undefined,
  );
}
