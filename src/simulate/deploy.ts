import { titleOf } from '../kube/object.ts';
import { strategyOf } from '../kube/rollout.ts';
import type { Workload } from '../kube/workload.ts';
import { InputError } from '../source/problem.ts';
import { locationOf } from '../source/source-file.ts';
import { count } from '../source/words.ts';
import { referenceTo } from './aftermath.ts';
import type { Outcome } from './drain.ts';
import { forecastScaling } from './forecast.ts';
import type { RolloutFigures } from './result.ts';
import { podsOf, resize, rollOut, stallOf } from './rollout.ts';
import type { Scene } from './scene/scene.ts';
import { rolls } from './select-workload.ts';
import { stage } from './stage.ts';
import { type Findings, rehearse } from './trials.ts';
import { butFor, formatDuration, titleOf as titleOfReference } from './wording.ts';
import { isActive } from './world/pod.ts';
import type { World } from './world/world.ts';

export interface DeployChoice {
  /** Another size to try. */
  readonly replicas?: number | undefined;
  /** A CPU utilisation, in percent of the request, at which to show what the autoscaler does. */
  readonly cpu?: number | undefined;
}

/**
 * Rolls out a new version of a workload whose pods are as they are now.
 * @throws InputError
 */
export function simulateDeploy(scene: Scene, workload: Workload, choice: DeployChoice): Outcome {
  const controller = scene.controllers.find(({ subject }) => subject.workload === workload);
  if (!controller || !strategyOf(workload))
    throw new InputError(whyNoRollout(workload), locationOf(workload.spec.locate()));
  if (choice.replicas !== undefined && !workload.isScalable)
    throw new InputError('--replicas does not apply to a DaemonSet, which has one pod a node.');
  const { subject } = controller;
  const replicas = choice.replicas ?? controller.scale?.replicas ?? 0;
  const prepare = (world: World) => {
    if (workload.isScalable && (choice.replicas !== undefined || !workload.object.isLive))
      resize(world, subject, replicas);
  };

  const { details: figures, ...findings } = rehearse(scene, {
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
  });

  function whatIf({ isBroken = subject.isFailing, podsUseWholeGrace = false }) {
    const world = stage(scene);
    prepare(world);
    world.podsUseWholeGrace = podsUseWholeGrace;
    world.journal.begin('nothing');
    const old = new Set(podsOf(world, subject));
    rollOut(world, subject, workload, { replicas, isBroken });
    const newPods = podsOf(world, subject).filter((pod) => isActive(pod) && !old.has(pod)).length;
    return { ...world.journal.headcountOf(subject), newPods };
  }

  const { available, newPods } = whatIf({ isBroken: true });
  const { blocked, changes, assumptions } = findings;
  return {
    summary: summaryOf(titleOfReference(referenceTo(subject)), findings, figures),
    ...findings,
    // The stall's own help covers its Pending pod.
    changes: blocked.length > 0 ? blocked.map(({ help }) => help) : changes,
    assumptions:
      workload.kind === 'Rollout'
        ? [...assumptions, "The Rollout's steps, pauses and analyses are passed over."]
        : assumptions,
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
  findings: Findings,
  { replicas, updated }: Pick<RolloutFigures, 'replicas' | 'updated'>,
): string {
  const { outcome, certain, seconds } = findings;
  if (replicas === 0) return `${title} has no pods, so a rollout has nothing to replace.`;
  return outcome === 'blocked'
    ? `A rollout of ${title} ${certain ? 'will' : 'may'} stall with ${updated} of ${count(replicas, 'pod')} replaced.`
    : `A rollout of ${title} completes in about ${formatDuration(seconds)}${butFor(findings)}`;
}

function whyNoRollout(workload: Workload): string {
  return rolls(workload)
    ? `The strategy of ${titleOf(workload.object)} is a placeholder or is not valid, so its rollout cannot be simulated.`
    : `${titleOf(workload.object)} has no rollout. Name a Deployment, StatefulSet, DaemonSet or Argo Rollout.`;
}
