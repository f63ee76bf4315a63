import { set } from '../../base/change.ts';
import { append, unique } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { list } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { allowsEvictionAt, type Budget } from '../../kube/disruption/budget.ts';
import { type BudgetState, refusalToEvict } from '../../kube/disruption/eviction.ts';
import { claimsOf } from '../../kube/pods/pod.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import type { KubeVersion } from '../../kube/versions/version.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { isLeftByDrain } from '../../world/drain-node.ts';
import type { Pod } from '../../world/pod.ts';
import { livePlacementOf } from '../placement.ts';
import { defineRule, type Fix, mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { coveredBy, isEvicted, UPGRADE_FAILS, willOrMay } from './budget-coverage.ts';
import { type SpentBudget, spentBudgetsIn } from './spent-budgets.ts';

const ALLOW = 'set unhealthyPodEvictionPolicy: AlwaysAllow';

export const budgetHoldsUnhealthy = defineRule({
  id: 'budget-holds-unhealthy',
  operation: 'drain',
  stake: 'operation',
  scope: 'budgeted',
  needs: ['poddisruptionbudgets', 'pods'],
  severities: ['error', 'warning', 'advice'],
  what: 'A PodDisruptionBudget would refuse to evict pods that are not ready. It is an error when a cluster or snapshot shows such pods, and a warning when they use up the budget, so that the ready ones are held. The advice is given from Kubernetes 1.27, where the policy that frees them is on by default.',
  why: 'While a workload is below its budget, even its crash-looping pods cannot be evicted. One broken application then holds up the upgrade of a whole cluster.',
  example: `
  kind: Deployment
  spec: {replicas: 3}
  ---
  kind: PodDisruptionBudget
  spec:
    maxUnavailable: 1
+   unhealthyPodEvictionPolicy: AlwaysAllow`,
  fix: {
    safety: 'safe',
    note: 'Pods that are not ready serve no traffic, so evicting them loses none. The fix is unsafe for pods that keep data, or whose Service publishes unready addresses.',
  },

  *check({ inventory, kubeVersion, skipsAdvice }) {
    const held = heldPodsIn(inventory);
    for (const [budget, pods] of held) yield reportOf(budget, pods, inventory, kubeVersion);
    const spent = spentBudgetsIn(inventory).filter(({ budget }) => !held.has(budget));
    yield* spent.map(reportOfSpent);
    const reported = new Set([...held.keys(), ...spent.map(({ budget }) => budget)]);
    if (skipsAdvice || !isGateOn('PDBUnhealthyPodEvictionPolicy', kubeVersion)) return;
    for (const budget of inventory.budgets.filter((each) => !reported.has(each))) {
      const policy = policyOf(budget);
      const workloads = coveredBy(budget, inventory).filter(isEvicted);
      const [affected] = workloads;
      if (budget.alwaysEvictsUnhealthy || isPlaceholder(policy.value) || !affected) continue;
      yield {
        severity: 'advice',
        object: budget.object,
        workloads,
        message: `If the pods of ${nameOf(affected)} are failing, its budget blocks drains until they recover.`,
        marks: [mark(policy, 'unready pods are protected too')],
        help: ALLOW,
        fix: fixOf(budget, inventory),
      };
    }
  },
});

function policyOf({ object }: Budget): Field {
  return object.field.get('spec', 'unhealthyPodEvictionPolicy');
}

function fixOf(budget: Budget, inventory: Inventory): Fix {
  const policy = policyOf(budget);
  const needed = coveredBy(budget, inventory).find((each) => mattersWhileUnready(each, inventory));
  return {
    summary: ALLOW,
    changes: [set(policy, 'AlwaysAllow', 'selector')],
    // A policy that is written out was chosen on purpose, so changing it is unsafe.
    isUnsafe: policy.isSet || needed !== undefined,
    effect:
      needed &&
      `A drain can then evict all unready pods of ${nameOf(needed)} at once, although they may be recovering data, voting or serving.`,
  };
}

function mattersWhileUnready(workload: Workload, inventory: Inventory): boolean {
  return (
    workload.controller === 'stateful' ||
    workload.operator !== undefined ||
    claimsOf(workload.pod).length > 0 ||
    inventory
      .servicesOf(workload)
      .some(({ object }) => object.field.valueAt('spec', 'publishNotReadyAddresses'))
  );
}

/** Finds the unready pods held by a budget that would allow an eviction if all were healthy. */
function heldPodsIn(inventory: Inventory): Map<Budget, Pod[]> {
  const held = new Map<Budget, Pod[]>();
  const placement = inventory.budgets.length > 0 ? livePlacementOf(inventory) : undefined;
  if (!placement) return held;
  const { scene, world } = placement;
  // The eviction API ignores the budget of a Pending pod, such as one that cannot pull its image.
  const unready = scene.pods.filter(({ isStuck, phase }) => isStuck && phase === 'Running');
  for (const { name, subject, node = '' } of unready) {
    const pod = [...world.nodes.podsOn(node)].find(
      (each) => each.name === name && each.subject === subject,
    );
    if (!pod || isLeftByDrain(pod)) continue;
    const states = world.budgets.statesFor(pod);
    const [state] = states;
    if (
      state &&
      refusalToEvict(pod, states)?.cause === 'none-to-spare' &&
      allowsEvictionWhenHealthy(state)
    )
      append(held, state.budget, pod);
  }
  return held;
}

function allowsEvictionWhenHealthy({ budget: { limit }, status }: BudgetState): boolean {
  return limit !== undefined && allowsEvictionAt(limit, status.expectedPods);
}

function reportOf(
  budget: Budget,
  pods: readonly Pod[],
  inventory: Inventory,
  kubeVersion: KubeVersion,
): Report {
  const { object } = budget;
  const workloads = unique(pods.flatMap(({ subject }) => subject.workload ?? []));
  const nodes = unique(pods.flatMap(({ node }) => node ?? []));
  const names = pods.map(({ name }) => name);
  return {
    severity: 'error',
    object,
    workloads,
    message: `Draining ${list(nodes, 3)} ${willOrMay(workloads)} hang: ${list(names, 3)} ${names.length === 1 ? 'is' : 'are'} not ready, and ${nameOf(object)} does not let such pods go.`,
    marks: [mark(policyOf(budget), 'unready pods are protected too')],
    detail: UPGRADE_FAILS,
    helpUnder: () => 'mend the pods, or delete them by hand during the drain',
    help: isGateOn('PDBUnhealthyPodEvictionPolicy', kubeVersion)
      ? `${ALLOW}, or mend the pods`
      : 'mend the pods, or delete them by hand during the drain',
    fix: isGateOn('PDBUnhealthyPodEvictionPolicy', kubeVersion)
      ? fixOf(budget, inventory)
      : undefined,
  };
}

/** A spent budget gives only a warning, since its pods may yet get ready. */
function reportOfSpent({ budget, held, unready }: SpentBudget): Report {
  const names = list(
    unready.map(({ name }) => name),
    3,
  );
  const help = `mend ${names} before the drain`;
  return {
    severity: 'warning',
    object: budget.object,
    workloads: unique(held.flatMap(({ subject }) => subject.workload ?? [])),
    message: `Draining ${list(unique(held.flatMap(({ node }) => node ?? [])), 3)} may hang: while ${names} ${unready.length === 1 ? 'is' : 'are'} not ready, ${nameOf(budget.object)} lets no ready pod go.`,
    marks: [mark(budget.limitField, 'has no pod to spare just now')],
    detail: UPGRADE_FAILS,
    help,
    helpUnder: () => help,
  };
}
