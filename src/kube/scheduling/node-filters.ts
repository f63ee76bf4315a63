import { remembered } from '../../base/collections.ts';
// The filters that look at one node alone.
import { matchesNodeTerms } from '../nodes/node-selection.ts';
import { allocatableOf, type Node } from '../nodes/node.ts';
import {
  blocksScheduling,
  CORDON,
  formatTaint,
  type Taint,
  toleratesTaint,
} from '../nodes/taint.ts';
import type { Claim } from '../objects/volume.ts';
import { ANY_ADDRESS, type HostPort } from '../pods/pod.ts';
import type { Obstacle } from './obstacle.ts';
import type { Host } from './occupancy.ts';
import type { PodRequirements } from './pod-requirements.ts';

const CORDONED: Obstacle = { filter: 'cordon', reason: 'is cordoned' };
const WRONG_LABELS: Obstacle = {
  filter: 'node-affinity',
  reason: "does not match the pod's node selector or affinity",
};

export function untoleratedTaint({ tolerations }: PodRequirements, node: Node): Taint | undefined {
  return node.taints.find(
    (taint) => blocksScheduling(taint) && !toleratesTaint(tolerations, taint),
  );
}

export function isKeptOutByCordon({ tolerations }: PodRequirements, node: Node): boolean {
  return node.isCordoned && !toleratesTaint(tolerations, CORDON);
}

/** Returns an obstacle that would remain even if every other pod left the node. */
export function lastingObstacle(requirements: PodRequirements, node: Node): Obstacle | undefined {
  if (isKeptOutByCordon(requirements, node)) return CORDONED;
  const taint = untoleratedTaint(requirements, node);
  if (taint) return { filter: 'taint', reason: `has the taint ${formatTaint(taint)}` };
  return matchesNodeTerms(node, requirements.nodeTerms) ? undefined : WRONG_LABELS;
}

export function portObstacle(
  { hostPorts }: PodRequirements,
  { residents }: Host,
): Obstacle | undefined {
  if (hostPorts.length === 0) return undefined;
  const taken = [...residents].flatMap(({ requirements }) => requirements.hostPorts);
  const clashing = hostPorts.find((wanted) => taken.some((other) => clash(wanted, other)));
  return clashing && { filter: 'host-port', reason: `has host port ${clashing.port} in use` };
}

function clash(a: HostPort, b: HostPort): boolean {
  return (
    a.port === b.port &&
    a.protocol === b.protocol &&
    (a.address === b.address || [a.address, b.address].includes(ANY_ADDRESS))
  );
}

export function lackingResource(
  { requests }: PodRequirements,
  { node, requested }: Host,
): string | undefined {
  return requests.find(
    ([resource, amount]) => amount > allocatableOf(node, resource) - (requested.get(resource) ?? 0),
  )?.[0];
}

export function resourceObstacle(requirements: PodRequirements, host: Host): Obstacle | undefined {
  const resource = lackingResource(requirements, host);
  return resource === undefined ? undefined : shortageOf(resource);
}

/** Thousands of nodes may lack the same, and their obstacles are then grouped by this text. */
const shortageOf = remembered((resource): Obstacle => ({
  filter: 'resources',
  reason: resource === 'pods' ? 'has no free pod slot' : `has too little free ${resource}`,
}));

export function volumeObstacle({ claims }: PodRequirements, node: Node): Obstacle | undefined {
  const elsewhere = claims.find(
    (claim) => !matchesNodeTerms(node, claim.nodeTerms) || !isInZoneOf(claim, node),
  );
  return elsewhere && { filter: 'volume', reason: `cannot reach the volume of ${elsewhere.id}` };
}

/** Whether the node is in the volume's zone. A node with no zone or region label passes. */
function isInZoneOf({ zones }: Claim, { labels }: Node): boolean {
  const at = (level: string) =>
    labels.get(`topology.kubernetes.io/${level}`) ??
    labels.get(`failure-domain.beta.kubernetes.io/${level}`);
  if (zones.size === 0 || (at('zone') ?? at('region')) === undefined) return true;
  return [...zones].every(([level, allowed]) => allowed.includes(at(level) ?? ''));
}
