import { scalingSteps } from '../kube/autoscaling.ts';
import { titleOf } from '../kube/object.ts';
import { containerRequirements, podLevelRequirements } from '../kube/resources.ts';
import type { Workload } from '../kube/workload.ts';
import { InputError } from '../source/problem.ts';
import { count } from '../source/words.ts';
import type { AutoscalerForecast } from './result.ts';
import { resize } from './rollout.ts';
import { MOST_REPLICAS } from './scene/assumed.ts';
import type { Scene, Subject } from './scene/scene.ts';
import { stage } from './stage.ts';
import { formatDuration } from './wording.ts';

/**
 * What a workload's autoscaler does when its pods use a share of their CPU request.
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
  const common = {
    name: titleOf(autoscaler.object),
    utilisationPercent,
    targetPercent,
    fromReplicas,
  };
  const lead = `At ${utilisationPercent}% CPU against a target of ${targetPercent}%, ${common.name}`;

  const pod = scene.pods.find((each) => each.subject === subject)?.demands.pod ?? workload.pod;
  const defaults = scene.inventory.capacity.defaultsIn(pod.namespace);
  const lacking = podLevelRequirements(pod).requests.has('cpu')
    ? undefined
    : pod.containers.find(
        (each) =>
          (metric.container ?? each.name) === each.name &&
          !containerRequirements(each, defaults).requests.has('cpu'),
      );
  if (lacking)
    return {
      ...common,
      steps: [],
      summary: `${lead} does nothing: container ${lacking.name} has no CPU request.`,
    };

  const steps = scalingSteps(autoscaler, fromReplicas, utilisationPercent, targetPercent);
  const last = steps.at(-1);
  const isCapped =
    (last?.replicas ?? fromReplicas) === autoscaler.ceiling &&
    (last?.utilisationPercent ?? utilisationPercent) > targetPercent;
  const bound = isCapped ? ', which is its maximum' : '';
  if (!last)
    return {
      ...common,
      steps,
      summary: `${lead} stays at ${count(fromReplicas, 'replica')}${bound}.`,
    };

  const world = stage(scene);
  const tried = Math.min(last.replicas, MOST_REPLICAS);
  resize(world, subject, tried);
  const { ready } = world.journal.headcountOf(subject);
  const shortfall = ready < tried && !subject.isFailing ? ` Only ${ready} of them can run.` : '';
  const summary = `${lead} goes from ${fromReplicas} to ${count(last.replicas, 'replica')} in ${formatDuration(last.atSeconds)}${bound}. The same load is then ${last.utilisationPercent}%.${shortfall}`;
  return { ...common, steps, summary };
}
