import { set } from '../../base/change.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { fewestAvailable } from '../../kube/workloads/strategy.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Fix } from '../rule.ts';

/** Makes unsafe a fix that lets pods take longer to stop, where the workload is down for all of that time. */
export function cautionOnLongerStop(
  workload: Workload,
  inventory: Inventory,
): Pick<Fix, 'isUnsafe' | 'effect'> | undefined {
  const { strategy, controller } = workload;
  const replicas = Math.max(1, inventory.scaleOf(workload).floor ?? 1);
  // A rolling Deployment starts a new pod while the old one stops. A StatefulSet needs the old one's name.
  const isDownMeanwhile =
    strategy?.type === 'Recreate' ||
    (controller === 'stateful' &&
      (replicas === 1 || (strategy !== undefined && fewestAvailable(strategy, replicas) === 0)));
  if (!isDownMeanwhile) return undefined;
  return {
    isUnsafe: true,
    effect: 'No new pod starts until the old one has gone, so each deploy can be down for longer.',
  };
}

export function graceFix(workload: Workload, seconds: number, inventory: Inventory): Fix {
  return {
    summary: `raise the grace period to ${seconds} s`,
    changes: [set(workload.pod.spec.get('terminationGracePeriodSeconds'), seconds, 'containers')],
    ...cautionOnLongerStop(workload, inventory),
  };
}
