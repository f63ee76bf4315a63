import { formatDuration } from '../base/duration.ts';
import { InputError } from '../base/problem.ts';
import { locationOf } from '../base/source-file.ts';
import { anyOf, count } from '../base/words.ts';
import { titleOf } from '../kube/objects/object.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { isActive } from '../world/pod.ts';
import { rolloutProofs } from '../world/proofs/rollout.ts';
import { podsOf, resize, rollOut, stallOf } from '../world/rollout.ts';
import type { Scene } from '../world/scene/scene.ts';
import { settledWorld } from '../world/settled-world.ts';
import { referenceTo, titleOfWorkload } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import { forecastScaling } from './forecast.ts';
import type { OperationResult, RolloutFigures } from './result.ts';
import { ROLLING_KINDS } from './select-workload.ts';
import { caveatsOf, runTrials, type TrialResults } from './trials.ts';
import { willOrMay } from './wording.ts';

export interface DeployChoice {
  /** A replica count to try instead of the workload's own. */
  readonly replicas?: number | undefined;
  /** A CPU utilisation, in percent of the request, at which to show what the autoscaler does. */
  readonly cpu?: number | undefined;
}

/**
 * Rolls out a new version of a workload whose pods are as they are now.
 * @throws InputError
 */
export function simulateDeploy(
  scene: Scene,
  workload: Workload,
  choice: DeployChoice,
): OperationResult {
  const controller = scene.controllers.find(({ subject }) => subject.workload === workload);
  const { strategy } = workload;
  if (!controller || !strategy)
    throw new InputError(whyNoRollout(workload), locationOf(workload.spec.locate()));
  if (choice.replicas !== undefined && !workload.isScalable)
    throw new InputError('--replicas does not apply to a DaemonSet, which has one pod a node.');
  const { subject } = controller;
  const replicas = choice.replicas ?? controller.scale?.replicas ?? 0;
  const prepare = (world: World) => {
    if (workload.isScalable && (choice.replicas !== undefined || !workload.object.isLive))
      resize(world, subject, replicas);
  };

  const { details: figures, ...results } = runTrials(scene, {
    detail: 'pods',
    prepare,
    resized: choice.replicas === undefined ? undefined : subject,
    perform(world) {
      // A manifest that differs from what runs may be the very fix.
      const isBroken = subject.isFailing && workload.object.isLive;
      const rollout = rollOut(world, subject, workload, { replicas, isBroken });
      const { wanted, updated } = rollout?.progress ?? {
        wanted: workload.isScalable ? replicas : podsOf(world, subject).length,
        updated: 0,
      };
      const { fewestAvailable, mostAlive } = world.journal.headcountOf(subject);
      const blocked = updated < wanted ? [stallOf(world, subject, workload, rollout)] : [];
      return { blocked, details: { replicas: wanted, updated, fewestAvailable, mostAlive } };
    },
    prove: (world, { steps }) => rolloutProofs(world, subject, workload, steps),
  });

  function whatIf({ isBroken = subject.isFailing, podsUseWholeGrace = false }) {
    const world = settledWorld(scene);
    prepare(world);
    world.podsUseWholeGrace = podsUseWholeGrace;
    world.journal.begin('nothing');
    const old = new Set(podsOf(world, subject));
    rollOut(world, subject, workload, { replicas, isBroken });
    const newPods = podsOf(world, subject).filter((pod) => isActive(pod) && !old.has(pod)).length;
    return { ...world.journal.headcountOf(subject), newPods };
  }

  const { available, newPods } = whatIf({ isBroken: true });
  const { blocked, changes, assumptions } = results;
  const notSimulated = strategy.type === 'RollingUpdate' && strategy.notSimulated;
  return {
    summary: summaryOf(titleOfWorkload(referenceTo(subject)), results, figures),
    ...results,
    // The stall's own help covers its Pending pod.
    changes: blocked.length > 0 ? blocked.map(({ help }) => help) : changes,
    assumptions: notSimulated ? [...assumptions, notSimulated] : assumptions,
    rollout: {
      ...figures,
      mostAlive: Math.max(figures.mostAlive, whatIf({ podsUseWholeGrace: true }).mostAlive),
      badImage: { available, newPods },
    },
    ...(choice.cpu !== undefined && {
      autoscaler: forecastScaling(scene, subject, workload, replicas, choice.cpu),
    }),
  };
}

function summaryOf(
  title: string,
  results: TrialResults,
  { replicas, updated }: Pick<RolloutFigures, 'replicas' | 'updated'>,
): string {
  const { outcome, seconds } = results;
  if (replicas === 0) return `${title} has no pods, so a rollout has nothing to replace.`;
  return outcome === 'blocked'
    ? `A rollout of ${title} ${willOrMay(results)} stall with ${updated} of ${count(replicas, 'pod')} replaced.`
    : `A rollout of ${title} completes in about ${formatDuration(seconds)}${caveatsOf(results)}`;
}

function whyNoRollout(workload: Workload): string {
  return workload.rollsOut
    ? `The strategy of ${titleOf(workload.object)} is a placeholder or is not valid, so its rollout cannot be simulated.`
    : `${titleOf(workload.object)} has no rollout. Name a ${anyOf(ROLLING_KINDS.map(({ title, resource }) => title ?? resource.kind))}.`;
}
