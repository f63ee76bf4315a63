// Says why a pod is still on a node that was drained.
import { formatLimit } from '../kube/budget.ts';
import type { EvictionRefusal } from '../kube/eviction.ts';
import { groupBy, unique } from '../source/collections.ts';
import { count, list } from '../source/words.ts';
import { describeObstacles, groupObstacles, referenceTo, remedyFor } from './aftermath.ts';
import { referenceOf } from './scene/scene.ts';
import type { Blocker } from './trials.ts';
import type { TrackedBudget } from './world/budgets.ts';
import { isActive, type Pod } from './world/pod.ts';
import type { World } from './world/world.ts';

type Explanation = Pick<Blocker, 'reason' | 'help'>;

export function refusedEviction(pod: Pod, refusal: EvictionRefusal, world: World): Blocker {
  const budgets = world.budgets.statesFor(pod);
  const names = budgets.map(({ budget }) => budget.object.name);
  const [only] = budgets;
  const explanation =
    only && refusal.cause !== 'several-budgets'
      ? only.failure
        ? failingBudget(only)
        : spentBudget(only, pod, world)
      : {
          reason: `the budgets ${list(names)} all select its pods`.replace(
            ' all ',
            names.length === 2 ? ' both ' : ' all ',
          ),
          help: `keep only one of the budgets ${list(names)}`,
        };
  return {
    ...referenceTo(pod.subject),
    ...explanation,
    nodes: [pod.node ?? ''],
    budgets: names,
    message: refusal.message,
  };
}

export function comesBack(pod: Pod): Blocker {
  const reference = referenceTo(pod.subject);
  return {
    ...reference,
    nodes: [pod.node ?? ''],
    reason:
      'its replacement lands on the drained node again, since it tolerates the cordon or names the node',
    help: `${reference.workload}: tolerate only the taints that it needs, and do not set nodeName`,
  };
}

function failingBudget({ budget, failure, culprit }: TrackedBudget): Explanation {
  const { name } = budget.object;
  if (!culprit)
    return {
      reason: `budget ${name} cannot be worked out: ${failure}`,
      help: `give budget ${name} a whole number as minAvailable`,
    };
  const owner = referenceOf(culprit.subject);
  const place = culprit.node === undefined ? '' : ` on ${culprit.node}`;
  const isFinished = !isActive(culprit);
  return {
    reason: `budget ${name} also selects ${isFinished ? 'the finished' : 'a'} pod of ${owner}${place}, and ${failure}, so it allows no eviction`,
    help: `give the pods of ${owner} labels that budget ${name} does not select${isFinished ? '; for now, delete its finished pods' : ''}`,
  };
}

function spentBudget(
  { budget, status, pods }: TrackedBudget,
  evictee: Pod,
  world: World,
): Explanation {
  const { name } = budget.object;
  const limit = budget.limit ? formatLimit(budget.limit) : '';
  const needs = `budget ${name} (${limit}) needs ${count(status.desiredHealthy, 'healthy pod')} and has ${status.currentHealthy}`;
  const active = [...pods].filter(isActive);
  const pending = active.find(({ node }) => node === undefined);
  const unready = active.filter(({ isReady }) => !isReady);
  const refusal = active.flatMap(({ owner }) => owner?.refusal ?? [])[0];
  const wouldAllow =
    status.expectedPods > 0 && Math.max(active.length, status.expectedPods) > status.desiredHealthy;
  if (!wouldAllow) {
    const reason =
      status.expectedPods === 0
        ? `budget ${name} (${limit}) expects no pods, and so allows no eviction`
        : `${needs}, so it never has one to spare`;
    return {
      reason,
      help:
        status.expectedPods === 0 && budget.limit?.type !== 'neither'
          ? `give budget ${name} a whole number as minAvailable`
          : `give budget ${name} maxUnavailable: 1, or run more replicas`,
    };
  }
  if (pending) {
    const obstacles = world.scheduler.obstaclesTo(pending);
    return {
      reason: `${needs}, because a pod stays Pending: ${describeObstacles(groupObstacles(obstacles))}`,
      help: `${referenceOf(pending.subject)}: ${remedyFor(obstacles)}`,
    };
  }
  if (refusal)
    return {
      reason: `${needs}, because ${refusal}`,
      help: `raise the quota of namespace ${evictee.subject.namespace}`,
    };
  const sick = unique(unready.map(({ subject }) => referenceOf(subject)));
  const because =
    unready.length > 0
      ? `${count(unready.length, 'pod')} of ${list(sick)} ${unready.length === 1 ? 'is' : 'are'} not ready`
      : 'its missing pods are not being replaced';
  return {
    reason: `${needs}, because ${because}`,
    help: `mend the pods of ${list(sick) || referenceOf(evictee.subject)}${evictee.isReady ? '' : `, or give budget ${name} unhealthyPodEvictionPolicy: AlwaysAllow`}`,
  };
}

/** One for each workload, with all of its nodes. */
export function mergeBlockers(blockers: readonly Blocker[]): Blocker[] {
  return [
    ...groupBy(blockers, ({ namespace, workload }) => `${namespace}/${workload}`).values(),
  ].flatMap((alike) =>
    alike
      .slice(0, 1)
      .map((first) => ({ ...first, nodes: unique(alike.flatMap(({ nodes }) => nodes)) })),
  );
}
