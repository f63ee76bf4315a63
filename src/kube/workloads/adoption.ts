import { controllerOf } from '../objects/object.ts';
import type { Workload } from './workload.ts';

/** Whether a controller takes over a pod that its selector matches, and replaces it when it goes. */
export function adopts(controller: Workload, { kind, object }: Workload): boolean {
  // A live pod that still has no owner shows that nothing has taken it.
  if (kind !== 'Pod' || object.isLive || controllerOf(object)) return false;
  switch (controller.kind) {
    case 'ReplicationController':
    case 'ReplicaSet':
    case 'DaemonSet':
      return true;
    case 'StatefulSet':
      return /^(.+)-\d+$/.exec(object.name)?.[1] === controller.object.name;
    // The ReplicaSets of a Deployment also select by a hash, which a written pod lacks.
    default:
      return false;
  }
}
