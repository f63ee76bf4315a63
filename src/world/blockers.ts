// Says why a pod is still on a node that was drained.
import { groupBy, unique } from '../base/collections.ts';
import { count, list } from '../base/words.ts';
import { allowsEvictionAt, type BudgetLimit, formatLimit } from '../kube/disruption/budget.ts';
import type { EvictionRefusal } from '../kube/disruption/eviction.ts';
import type { TrackedBudget } from './budgets.ts';
import { isActive, type Pod } from './pod.ts';
import { explainObstacles, remedyFor } from './scheduling-report.ts';
import { type Advice, type Blocker, keyOf, referenceTo, titleOfWorkload } from './troubles.ts';
import type { World } from './world.ts';

type Explanation = Pick<Blocker, 'reason' | 'help'>;

export function refusedEviction(pod: Pod, refusal: EvictionRefusal, world: World): Blocker {
  const budgets = world.budgets.statesFor(pod);
  return {
    ...referenceTo(pod.subject),
    ...explain(budgets, pod, world),
    nodes: [pod.node ?? ''],
    budgets: budgets.map(({ budget }) => budget.object.name),
    message: refusal.message,
  };
}

export function returnedPod(pod: Pod): Blocker {
  return {
    ...referenceTo(pod.subject),
    nodes: [pod.node ?? ''],
    reason:
      'its replacement lands on the drained node again, since it tolerates the cordon or names the node',
    help: {
      target: ownerOf(pod),
      remedy: 'tolerate only the taints that it needs, and do not set nodeName',
    },
  };
}

function explain(budgets: readonly TrackedBudget[], pod: Pod, world: World): Explanation {
  const [only, another] = budgets;
  if (!only || another) return overlappingBudgets(budgets, pod, world);
  return only.failure
    ? failingBudget(only, world)
    : (heldLeader(only, pod, world) ?? exhaustedBudget(only, pod, world));
}

function overlappingBudgets(
  budgets: readonly TrackedBudget[],
  pod: Pod,
  { scene }: World,
): Explanation {
  const names = list(budgets.map(({ budget }) => budget.object.name));
  const [own, ...others] = budgets.filter(
    ({ budget }) => !scene.inventory.operatorOf(budget.object),
  );
  const isOperatorsToo = own && others.length + 1 < budgets.length;
  return {
    reason: `the budgets ${names} ${budgets.length === 2 ? 'both' : 'all'} select its pods`,
    help: isOperatorsToo
      ? {
          target: budgetTitle(own),
          remedy: 'delete it, since the operator keeps a budget of its own',
        }
      : { target: ownerOf(pod), remedy: `let only one of the budgets ${names} select it` },
  };
}

/** Words a change to a budget, which for one that an operator makes is a change to its custom resource. */
function budgetHelp(state: TrackedBudget, change: string, { scene }: World): Advice {
  const { object } = state.budget;
  const operator = scene.inventory.operatorOf(object);
  if (!operator) return { target: budgetTitle(state), remedy: change };
  const resource = referenceTo({ ...operator.owner, namespace: object.namespace });
  return { target: titleOfWorkload(resource), remedy: operator.remedies.looserBudget };
}

/** Explains why an operator has not taken the lead off a pod whose budget selects no follower. */
function heldLeader(
  { budget, pods }: TrackedBudget,
  pod: Pod,
  world: World,
): Explanation | undefined {
  const role = pod.subject.workload?.operator?.leader;
  const others = world.budgets.leaders.podsOf(pod.subject).filter((each) => each !== pod);
  if (!role || pods.size > 1 || others.length === 0 || !world.budgets.leaders.isLeader(pod))
    return undefined;
  const held = `budget ${budget.object.name} holds the ${role.title}, which the operator cannot move`;
  if (others.every(({ isReady }) => isReady))
    return {
      reason: `${held}, because the other pods are on nodes that are being drained`,
      help: {
        target: ownerOf(pod),
        remedy: `leave one of its nodes uncordoned until the ${role.title} has moved`,
      },
    };
  const { reason, help } = explainShortage({ budget }, others, pod, world);
  return { reason: `${held}, because ${reason}`, help };
}

function failingBudget(state: TrackedBudget, world: World): Explanation {
  const { budget, failure, culprit } = state;
  const { name } = budget.object;
  if (!culprit)
    return {
      reason: `budget ${name} cannot be worked out: ${failure}`,
      help: budgetHelp(state, 'use a whole number as minAvailable', world),
    };
  const place = culprit.node === undefined ? '' : ` on ${culprit.node}`;
  const [which, meanwhile] = isActive(culprit)
    ? ['a pod', '']
    : ['the finished pod', '; for now, delete its finished pods'];
  return {
    reason: `budget ${name} also selects ${which} of ${ownerOf(culprit)}${place}, and ${failure}, so it allows no eviction`,
    help: {
      target: ownerOf(culprit),
      remedy: `give its pods labels that budget ${name} does not select${meanwhile}`,
    },
  };
}

function exhaustedBudget(state: TrackedBudget, evictee: Pod, world: World): Explanation {
  const { budget, status, pods } = state;
  const { limit = { type: 'neither' }, object } = budget;
  const subject = `budget ${object.name} (${formatLimit(limit)})`;
  if (status.expectedPods === 0) {
    const remedy =
      limit.type === 'neither' ? 'set maxUnavailable: 1' : 'use a whole number as minAvailable';
    return {
      reason: `${subject} expects no pods, and so allows no eviction`,
      help: budgetHelp(state, remedy, world),
    };
  }

  const needs = `${subject} needs ${count(status.desiredHealthy, 'healthy pod')} and has ${status.currentHealthy}`;
  const active = [...pods].filter(isActive);
  if (Math.max(active.length, status.expectedPods) <= status.desiredHealthy)
    return {
      reason: `${needs}, so it never has one to spare`,
      help: budgetHelp(
        state,
        `change it to maxUnavailable: 1${isFixedByMoreReplicas(limit) ? ', or run more replicas' : ''}`,
        world,
      ),
    };
  const { reason, help } = explainShortage(state, active, evictee, world);
  return { reason: `${needs}, because ${reason}`, help };
}

/** Whether more replicas would help. They do not for `maxUnavailable: 0` or `minAvailable: 100%`. */
function isFixedByMoreReplicas(limit: BudgetLimit): boolean {
  return allowsEvictionAt(limit, 10_000);
}

/** Explains why a budget that could normally spare a pod has too few healthy ones. */
function explainShortage(
  { budget }: Pick<TrackedBudget, 'budget'>,
  active: readonly Pod[],
  evictee: Pod,
  world: World,
): Explanation {
  const pending = active.find(({ node }) => node === undefined);
  if (pending) {
    const obstacles = world.scheduler.obstaclesTo(pending);
    return {
      reason: `a pod stays Pending: ${explainObstacles(obstacles)}`,
      help: { target: ownerOf(pending), remedy: remedyFor(obstacles) },
    };
  }
  const refusal = active.map(({ owner }) => owner?.refusal).find(Boolean);
  if (refusal)
    return {
      reason: refusal,
      help: { target: `Namespace ${evictee.subject.namespace}`, remedy: 'raise the quota' },
    };

  const unready = active.filter(({ isReady }) => !isReady);
  if (unready.length === 0)
    return {
      reason: 'its missing pods are not being replaced',
      help: { target: ownerOf(evictee), remedy: 'find out why it lacks pods' },
    };
  const owners = list(unique(unready.map(ownerOf)));
  const policy = `, or give budget ${budget.object.name} unhealthyPodEvictionPolicy: AlwaysAllow`;
  return {
    reason: `${count(unready.length, 'pod')} of ${owners} ${unready.length === 1 ? 'is' : 'are'} not ready`,
    help: {
      target: owners,
      remedy: `mend the pods that are not ready${evictee.isReady || world.scene.inventory.operatorOf(budget.object) ? '' : policy}`,
    },
  };
}

function ownerOf({ subject }: Pod): string {
  return titleOfWorkload(referenceTo(subject));
}

function budgetTitle({ budget }: TrackedBudget): string {
  return titleOfWorkload(referenceTo(budget.object));
}

/** Merges blockers into one for each workload, which lists all of its nodes. */
export function mergeBlockers(blockers: readonly Blocker[]): Blocker[] {
  return [...groupBy(blockers, keyOf).values()].flatMap((alike) => {
    const [first] = alike;
    return first ? { ...first, nodes: unique(alike.flatMap(({ nodes }) => nodes)) } : [];
  });
}
