// What keeps Karpenter from taking a node of its own accord.
import type { Field } from '../base/field.ts';
import { refusalToEvict } from '../kube/disruption/eviction.ts';
import { DO_NOT_DISRUPT, optOutOfNode, optOutsOfPod } from '../kube/disruption/opt-outs.ts';
import { DISRUPTED_TAINT, type DisruptionSettings } from '../kube/nodes/karpenter-disruption.ts';
import type { Node } from '../kube/nodes/node.ts';
import { toleratesTaint } from '../kube/nodes/taint.ts';
import { refusedEviction } from '../world/blockers.ts';
import { isActive, type Pod } from '../world/pod.ts';
import { type Blocker, referenceTo, titleOfWorkload } from '../world/troubles.ts';
import type { World } from '../world/world.ts';

/** Returns what holds the pod's annotations. One that was put on a live pod does not pass to its replacement. */
export function annotationHolderOf({ field, subject: { workload }, requirements }: Pod): Field {
  return field ?? (workload && !workload.operator ? workload.pod : requirements.pod).field;
}

export function isDaemon({ owner }: Pod): boolean {
  return owner?.record.type === 'daemon';
}

export function endsByItself({ owner, subject }: Pod): boolean {
  return owner?.record.type === 'job' || subject.workload?.isLongRunning === false;
}

export function hasDoNotDisrupt(pod: Pod): boolean {
  return optOutsOfPod(annotationHolderOf(pod), isDaemon(pod)).some(
    ({ key }) => key === DO_NOT_DISRUPT,
  );
}

/** Whether a pod has `do-not-disrupt` and will never end by itself. */
export function holdsForGood(pod: Pod): boolean {
  return isActive(pod) && hasDoNotDisrupt(pod) && !endsByItself(pod);
}

/** Karpenter never evicts a pod that tolerates its taint, and so asks no budget about it. */
export function isEvictedByKarpenter(pod: Pod): boolean {
  return (
    isActive(pod) &&
    !pod.isStatic &&
    !toleratesTaint(pod.requirements.tolerations, DISRUPTED_TAINT) &&
    !holdsForGood(pod)
  );
}

export function isNodeOptedOut(node: Node, settings: DisruptionSettings): boolean {
  // A real node has the annotations that its pool had when the node was made.
  return node.described
    ? settings.optsOut === true
    : optOutOfNode(node.field, 'karpenter') !== undefined;
}

export function optOutBlocker(pod: Pod): Blocker {
  const reference = referenceTo(pod.subject);
  return {
    ...reference,
    nodes: [pod.node ?? ''],
    reason: `its pod has ${DO_NOT_DISRUPT}, and never ends`,
    help: {
      target: titleOfWorkload(reference),
      remedy: `remove ${DO_NOT_DISRUPT}, and protect it with a PodDisruptionBudget`,
    },
  };
}

/** Autoscalers read `disruptionsAllowed` before they touch a node, which is what a ready pod's eviction turns on. */
export function refusalBeforehand({ budgets }: World, pod: Pod) {
  const states = budgets.statesFor(pod);
  if (!pod.isReady && states.length === 1 && states[0]?.budget.alwaysEvictsUnhealthy)
    return undefined;
  return refusalToEvict({ phase: 'Running', isReady: true, isTerminating: false }, states);
}

export function budgetBlocker(world: World, pod: Pod): Blocker | undefined {
  const refusal = refusalBeforehand(world, pod);
  if (!refusal) return undefined;
  // No eviction is asked for, so Kubernetes says nothing.
  const { message: _, ...blocker } = refusedEviction(pod, refusal, world);
  const { leaders } = world.budgets;
  const role = pod.subject.workload?.operator?.leader;
  const isMovable = leaders.isLeader(pod) && leaders.podsOf(pod.subject).length > 1;
  if (!role || !isMovable || refusal.cause !== 'none-to-spare') return blocker;
  return {
    ...blocker,
    reason: `a budget holds its ${role.title}, which the operator moves only once the node is being drained`,
    help: {
      target: titleOfWorkload(blocker),
      remedy: `drain the node of its ${role.title} yourself, or give the NodePool a terminationGracePeriod`,
    },
  };
}
