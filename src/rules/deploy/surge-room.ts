import { fitsSomewhere } from '../../inventory/suitability.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { nextTemplateOf } from '../../world/rollout.ts';
import { type NoRoom, whyNoRoom } from '../../world/room.ts';
import { obstacleMark } from '../obstacle-mark.ts';
import { bypassesScheduler, type Placement } from '../placement.ts';
import type { Mark } from '../rule.ts';

interface NoSurgeRoom extends NoRoom {
  readonly mark: Mark;
  /** Whether there is no room however the other pods are placed, and no other nodes exist. */
  readonly isCertain: boolean;
}

/** Says why the first new pod of a rollout has no node while all of the old ones run. */
export function whyNoSurgeRoom(placement: Placement, workload: Workload): NoSurgeRoom | undefined {
  const found = noRoomIn(placement, workload);
  if (!found) return undefined;
  const alone = placement.isCertain ? undefined : placement.alone(workload);
  const proven = placement.isCertain ? found : alone && noRoomIn(alone, workload);
  return { ...(proven ?? found), isCertain: proven !== undefined };
}

function noRoomIn(placement: Placement, workload: Workload) {
  const { scene, world } = placement;
  const placed = placement.podsOf(workload).filter(({ node }) => node !== undefined);
  const [old] = placed;
  // The controller may remove an unavailable pod at once, which could make room.
  if (!old || placed.some(({ isAvailable }) => !isAvailable)) return undefined;
  if (bypassesScheduler(workload, old.requirements)) return undefined;
  const next = nextTemplateOf(workload, scene, old.requirements);
  // `no-node-fits` and `volume-blocks-rollout` report the next two cases.
  if (!fitsSomewhere(next, scene.nodeSet)) return undefined;
  if (next.claims.some(({ sharing }) => sharing === 'one-pod')) return undefined;
  const noRoom = whyNoRoom(world, next);
  return noRoom && { ...noRoom, mark: obstacleMark(workload, noRoom, next) };
}
