import { getOrCreate, groupBy } from '../../base/collections.ts';
import { count, list } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { isEligibleNode, type NodeSet, possibleNodes } from '../../inventory/node-set.ts';
import { capacityTypeOf, withoutSpot } from '../../kube/nodes/capacity-type.ts';
import { requiredNodeTerms } from '../../kube/nodes/node-selection.ts';
import { isControlPlane, type Node, ZONE_LABEL, zoneOf } from '../../kube/nodes/node.ts';
import { inEachZone, zonesOf } from '../../kube/nodes/zones.ts';
import { volumeObstacle } from '../../kube/scheduling/node-filters.ts';
import type { PodRequirements } from '../../kube/scheduling/pod-requirements.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { requirementsOfTemplate } from '../../world/scene/pod-requirements.ts';
import { nodeSetMark, type Placement, placementOf } from '../placement.ts';
import { defineRule, mark, type Report } from '../rule.ts';
import { nameOf, scaleMark } from '../wording.ts';

/** Stands for any zone that the input does not name, which a pool with no zones may be in. */
const OTHER_ZONE = 'another-zone';

/** What some nodes have in common that can fail at once. */
interface SharedFate {
  readonly zone: string | undefined;
  readonly isSpot: boolean;
}

export const singleZone = defineRule({
  id: 'single-zone',
  operation: 'restart',
  stake: 'uptime',
  scope: 'placed',
  needs: ['nodes', 'placement', 'replicas'],
  severities: ['warning', 'advice'],
  what: 'Several replicas can only run in one zone, or only on spot nodes, though the cluster has other nodes. It is advice if they could run elsewhere, and a snapshot shows that none does. A workload is left alone if another with the same image or Service runs elsewhere, as with one StatefulSet for each zone.',
  why: 'A zone fails as a whole, and spot nodes are often taken back together. No budget holds then, so every replica stops at once, and a pod that may run nowhere else is not replaced. `seatrial simulate outage` shows what follows.',
  example: `
  kind: Deployment
  spec:
    replicas: 3
    template:
      spec:
-       nodeSelector: { topology.kubernetes.io/zone: eu-west-1a }
+       nodeSelector: { kubernetes.io/os: linux }
  # seatrial.yaml
  pools:
    - { name: general, nodes: 3, zones: [eu-west-1a, eu-west-1b, eu-west-1c] }`,
  fix: { note: 'Traffic between zones costs money, and a zonal volume cannot follow its pod.' },

  *check({ inventory, skipsAdvice }) {
    const { nodeSet } = inventory;
    if (!nodeSet || (!nodeSet.isReal && !nodeSet.isComplete)) return;
    const cluster = new FailureDomains(nodeSet);
    const placement = cluster.hasChoice ? placementOf(inventory) : undefined;
    if (!placement) return;
    const allowed = (workload: Workload) => cluster.fateOf(requirementsOf(workload, placement));
    const actual = (workload: Workload) => cluster.shared(nodesRunning(workload, placement));
    let byImage: Map<string, Workload[]> | undefined;

    for (const workload of inventory.workloads) {
      const isReplicated = workload.isLongRunning && workload.controller !== 'daemon';
      if (!isReplicated || (inventory.scaleOf(workload).floor ?? 0) < 2) continue;
      const isConfined = isShared(allowed(workload));
      if (!isConfined && (skipsAdvice || nodesRunning(workload, placement).length < 2)) continue;
      const fateOf = isConfined ? allowed : actual;
      const own = fateOf(workload);
      if (!isShared(own)) continue;

      byImage ??= groupBy(inventory.workloads, imageKeyOf);
      const peers = [
        ...(byImage.get(imageKeyOf(workload)) ?? []),
        ...inventory.servicesOf(workload).flatMap(({ object }) => inventory.workloadsOf(object)),
      ].filter((peer) => peer.isLongRunning && inventory.hasPods(peer));
      const fate = {
        zone: peers.every((peer) => fateOf(peer).zone === own.zone) ? own.zone : undefined,
        isSpot: own.isSpot && peers.every((peer) => fateOf(peer).isSpot),
      };
      if (isShared(fate)) yield reportOf(workload, fate, isConfined, cluster, inventory);
    }
  },
});

function isShared(fate: SharedFate): boolean {
  return fate.zone !== undefined || fate.isSpot;
}

function imageKeyOf({ pod, object }: Workload): string {
  const image = pod.spec.get('containers', 0, 'image').text();
  return `${pod.namespace} ${image ?? object.name}`;
}

/** The kinds of node that a cluster has or can add, with each open zone and capacity type spelled out. */
class FailureDomains {
  readonly zones: readonly string[];
  readonly #hasOnDemand: boolean;
  readonly #nodes: readonly Node[];
  readonly #fates = new Map<string, SharedFate>();

  constructor(readonly nodeSet: NodeSet) {
    const possible = possibleNodes(nodeSet);
    const named = [...zonesOf(possible), OTHER_ZONE];
    this.#nodes = possible
      .flatMap((node) => inEachZone(node, named))
      .flatMap((node) => [...new Set([node, withoutSpot(node) ?? node])]);
    this.zones = zonesOf(possible.filter((node) => !isControlPlane(node)));
    this.#hasOnDemand = this.#nodes.some((node) => !isControlPlane(node) && !isSpot(node));
  }

  get hasChoice(): boolean {
    return this.zones.length > 1 || (this.#hasOnDemand && this.#nodes.some(isSpot));
  }

  /** Returns what all the nodes that a pod may run on have in common. */
  fateOf(requirements: PodRequirements): SharedFate {
    const { nodeTerms, tolerations, claims } = requirements;
    const volumes = claims.map((claim) => [claim.nodeTerms, [...claim.zones]]);
    return getOrCreate(this.#fates, JSON.stringify([nodeTerms, tolerations, volumes]), () =>
      this.shared(
        this.#nodes.filter(
          (node) =>
            isEligibleNode(node, nodeTerms, tolerations) && !volumeObstacle(requirements, node),
        ),
      ),
    );
  }

  /** Leaves out what the whole cluster has in common, which no workload can avoid. */
  shared(nodes: readonly Node[]): SharedFate {
    const zone = nodes[0] && zoneOf(nodes[0]);
    const isOneZone =
      this.zones.length > 1 && zone !== OTHER_ZONE && nodes.every((node) => zoneOf(node) === zone);
    return {
      zone: isOneZone ? zone : undefined,
      isSpot: this.#hasOnDemand && nodes.length > 0 && nodes.every(isSpot),
    };
  }
}

function isSpot(node: Node): boolean {
  return capacityTypeOf(node) === 'spot';
}

/** A running pod has the tolerations and selectors that admission added to its template's. */
function requirementsOf(workload: Workload, placement: Placement): PodRequirements {
  const [pod] = workload.object.isLive ? placement.podsOf(workload) : [];
  if (pod?.requirements.claims.length === 0) return pod.requirements;
  const template = requirementsOfTemplate(workload, 'current', placement.scene.inventory);
  // Only the template's claims are shared by every replica.
  return pod ? { ...pod.requirements, claims: template.claims } : template;
}

/** Returns the node of each pod that the input shows, and none for pods that we placed. */
function nodesRunning(workload: Workload, placement: Placement): Node[] {
  return placement
    .podsOf(workload)
    .filter(({ owner }) => owner?.record.isAssumed === false)
    .flatMap((pod) => placement.world.hostOf(pod)?.node ?? []);
}

function reportOf(
  workload: Workload,
  { zone, isSpot: isOnSpot }: SharedFate,
  isConfined: boolean,
  { zones, nodeSet }: FailureDomains,
  inventory: Inventory,
): Report {
  const { object, pod } = workload;
  const where = [isOnSpot && 'on spot nodes', zone && `in ${zone}`].filter(Boolean).join(' ');
  const event = zone ? `If ${zone} fails` : 'If the spot nodes are taken back';
  const others = zone
    ? `nodes in ${list(zones.filter((each) => each !== zone))}`
    : 'on-demand nodes';
  const scale = scaleMark(inventory.scaleOf(workload));
  const rehearse = `\`seatrial simulate outage ${zone ? `--zone ${zone}` : '--spot'}\` shows what follows.`;
  if (!isConfined)
    return {
      severity: 'advice',
      object,
      message: `${event}, ${nameOf(workload)} loses every pod at once: they all run ${where}.`,
      marks: [scale],
      detail: `It could also run on ${others}. ${rehearse}`,
      help: `spread the pods with a topologySpreadConstraint on ${zone ? ZONE_LABEL : "the nodes' capacity type label"}`,
    };
  const selector = [pod.spec.get('nodeSelector'), requiredNodeTerms(pod)].find(
    ({ isSet }) => isSet,
  );
  const floor = inventory.scaleOf(workload).floor ?? 0;
  return {
    severity: 'warning',
    object,
    message: `${event}, ${nameOf(workload)} stays down: its ${count(floor, 'replica')} can only run ${where}.`,
    marks: [selector ? mark(selector, `keeps the pods ${where}`) : scale, ...nodeSetMark(nodeSet)],
    detail: `The cluster also has ${others}, which its selectors, tolerations or volumes rule out. ${rehearse}`,
    help: `let it run on ${zone ? 'nodes in another zone' : 'on-demand nodes'} too, for example with a preferred node affinity in place of a required one`,
  };
}
