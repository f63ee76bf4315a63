import { formatDuration } from '../base/duration.ts';
import { InputError } from '../base/problem.ts';
import { count } from '../base/words.ts';
import { titleOf } from '../kube/objects/object.ts';
import type { UtilisationMetric } from '../kube/workloads/autoscaler.ts';
import { containersLackingRequest, scalingSteps } from '../kube/workloads/autoscaling.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { isActive } from '../world/pod.ts';
import { podsOf, resize } from '../world/rollout.ts';
import { MAX_SIMULATED_REPLICAS } from '../world/scene/assumed.ts';
import type { Scene, Subject } from '../world/scene/scene.ts';
import { explainObstacles } from '../world/scheduling-report.ts';
import { settledWorld } from '../world/settled-world.ts';
import type { AutoscalerForecast } from './result.ts';

/**
 * Predicts what a workload's autoscaler does when its pods use a share of their CPU request.
 * @throws InputError
 */
export function forecastScaling(
  scene: Scene,
  subject: Subject,
  workload: Workload,
  fromReplicas: number,
  utilisationPercent: number,
): AutoscalerForecast {
  const [autoscaler] = scene.inventory.autoscalersOf(workload);
  const metric = autoscaler?.utilisationMetrics.find(({ resource }) => resource === 'cpu');
  const targetPercent = metric?.targetPercent;
  if (!autoscaler || !metric || !targetPercent)
    throw new InputError(
      `--cpu needs an autoscaler with a CPU utilisation target, and ${titleOf(workload.object)} has none.`,
    );
  const name = titleOf(autoscaler.object);
  const forecast = (what: string, steps: AutoscalerForecast['steps'] = []) => ({
    name,
    utilisationPercent,
    targetPercent,
    fromReplicas,
    steps,
    summary: `At ${utilisationPercent}% CPU against a target of ${targetPercent}%, ${name} ${what}`,
  });

  const { pause } = autoscaler;
  if (pause && (pause.type !== 'scale-out' || utilisationPercent > targetPercent))
    return forecast('does nothing: it is paused.');
  const fault = whyUnmeasured(scene, subject, workload, metric);
  if (fault) return forecast(`does nothing: ${fault}.`);

  const steps = scalingSteps(autoscaler, fromReplicas, utilisationPercent, targetPercent);
  const end = steps.at(-1) ?? { atSeconds: 0, replicas: fromReplicas, utilisationPercent };
  const isCapped = end.replicas === autoscaler.ceiling && end.utilisationPercent > targetPercent;
  const bound = isCapped ? ', which is its maximum' : '';
  const replicas = count(end.replicas, 'replica');
  if (steps.length === 0) return forecast(`stays at ${replicas}${bound}.`);

  const move = `goes from ${fromReplicas} to ${replicas}${bound}${isCapped ? ',' : ''} in ${formatDuration(end.atSeconds)}.`;
  const shortfall = shortfallOf(scene, subject, end.replicas);
  const ending = shortfall ?? `The same load is then ${end.utilisationPercent}%.`;
  return forecast(`${move} ${ending}`, steps);
}

function whyUnmeasured(
  { inventory, pods }: Scene,
  subject: Subject,
  workload: Workload,
  metric: UtilisationMetric,
): string | undefined {
  const apiGroups = inventory.snapshot?.apiGroups;
  if (apiGroups?.includes('metrics.k8s.io') === false) return 'the cluster has no metrics API';
  // A running pod includes injected sidecars, so use it unless a manifest is about to replace it.
  const running = workload.object.isLive
    ? pods.find((each) => each.subject === subject)
    : undefined;
  const pod = running?.requirements.pod ?? workload.pod;
  const defaults = inventory.capacity.defaultsIn(pod.namespace);
  const [lacking] = containersLackingRequest(pod, metric, defaults);
  return lacking && `container ${lacking.name} has no CPU request`;
}

/** Explains what keeps that many pods from running, if anything does. */
function shortfallOf(scene: Scene, subject: Subject, replicas: number): string | undefined {
  // The nodes that stand in for unseen ones were counted for a rollout, not for a peak.
  const hasNodes = !scene.nodeSet.nodes.some(({ described }) => described?.isArbitrary);
  const world = settledWorld(scene);
  resize(world, subject, Math.min(replicas, MAX_SIMULATED_REPLICAS));
  const pods = podsOf(world, subject).filter(isActive);
  const pending = hasNodes ? pods.filter(({ node }) => node === undefined) : [];
  const [first] = pending;
  const reason = first
    ? explainObstacles(world.scheduler.obstaclesTo(first))
    : world.controllersOf(subject).find(({ refusal }) => refusal)?.refusal;
  return reason && `Only ${pods.length - pending.length} of them can run: ${reason}.`;
}
