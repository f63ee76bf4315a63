import { nextSizes } from '../../kube/workloads/rolling-update.ts';
import { rolloutLimits } from '../../kube/workloads/strategy.ts';
import type { Pod } from '../rig/pod.ts';
import type { Rig } from '../rig/rig.ts';
import { until } from '../waiting.ts';

/** Scales the old and new pods as the Deployment controller would. */
export async function replacePods(rig: Rig, old: readonly Pod[]): Promise<void> {
  const { workload, signal } = rig.settings;
  const { replicas, strategy, replacesInPlace } = workload;
  const current: Pod[] = [];
  const sizeOf = (pods: readonly Pod[]) => ({
    replicas: pods.length,
    available: pods.filter(({ isAvailable }) => isAvailable).length,
  });
  const isDone = () => old.every(({ isGone }) => isGone) && sizeOf(current).available === replicas;

  /** Deletes and adds the pods that are due, and returns whether there were any. */
  async function step(): Promise<boolean> {
    const remaining = old.filter(({ deletedAt }) => deletedAt === undefined);
    const gone = old.filter(({ isGone }) => isGone).length;
    // Recreate keeps no old pod, and starts the new ones only once all have gone.
    const next =
      strategy.type === 'RollingUpdate'
        ? nextSizes(replicas, rolloutLimits(strategy, replicas), sizeOf(current), [
            sizeOf(remaining),
          ])
        : { current: gone === old.length ? replicas : 0, old: [0] };
    const wanted = Math.min(next.current, replacesInPlace ? gone : replicas);
    const leaving = remaining
      .toSorted((a, b) => Number(a.isReady) - Number(b.isReady))
      .slice(0, remaining.length - (next.old[0] ?? 0));
    const isMoving = leaving.length > 0 || wanted > current.length;
    for (const pod of leaving) void pod.delete();
    while (current.length < wanted) current.push(await rig.addPod(`new-${current.length + 1}`));
    return isMoving;
  }

  const timeoutSeconds =
    rig.startTimeoutSeconds + workload.graceSeconds + workload.minReadySeconds + 5;
  while (!isDone()) {
    if (await until(async () => isDone() || step(), timeoutSeconds, signal)) continue;
    const stuck = current.find(({ isAvailable }) => !isAvailable) ?? old[0];
    if (stuck) throw await rig.neverStarted(stuck);
  }
}
