import type { Workload } from '../../kube/workload.ts';
import { nextTemplateOf } from '../../simulate/rollout.ts';
import { lackOfRoom, type NoRoom } from '../../simulate/room.ts';
import { fitsSomewhere, hasOwnScheduler, obstacleMark, type Placement } from '../placement.ts';
import type { Mark } from '../rule.ts';

export interface NoSurgeRoom extends NoRoom {
  readonly mark: Mark;
  /** It is so however the other pods are placed, and there are no other nodes. */
  readonly isCertain: boolean;
}

/** Why the first new pod of a rollout has no node while all of the old ones run. */
export function lackOfSurgeRoom(placement: Placement, workload: Workload): NoSurgeRoom | undefined {
  const lackIn = (each: Placement | undefined) => {
    const pods = each?.podsOf(workload) ?? [];
    // A pod that is not available can be taken away at once, so its rollout is not this simple.
    if (
      !each ||
      !pods.some(({ isAvailable }) => isAvailable) ||
      pods.some(({ isAvailable, node }) => !isAvailable && node !== undefined)
    )
      return undefined;
    const next = nextTemplateOf(workload, each.scene, pods[0]?.demands);
    const noRoom = fitsSomewhere(next, each.scene.fleet) ? lackOfRoom(each.world, next) : undefined;
    // A volume that only one pod can use has a rule of its own.
    const isAboutVolume = next.claims.some(({ sharing }) => sharing === 'one-pod');
    return noRoom && !isAboutVolume
      ? { ...noRoom, mark: obstacleMark(workload, noRoom, next) }
      : undefined;
  };
  const found = hasOwnScheduler(workload) ? undefined : lackIn(placement);
  if (!found) return undefined;
  const proven = placement.isProof ? found : lackIn(placement.alone(workload));
  return { ...(proven ?? found), isCertain: proven !== undefined };
}
