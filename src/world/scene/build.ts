import { append, getOrCreate } from '../../base/collections.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { NodeSet } from '../../inventory/node-set.ts';
import type { Budget } from '../../kube/disruption/budget.ts';
import { LabelIndex } from '../../kube/objects/label-index.ts';
import type { Labels } from '../../kube/objects/labels.ts';
import { controllerOf, type KubeObject } from '../../kube/objects/object.ts';
import type { PodRequirements } from '../../kube/scheduling/pod-requirements.ts';
import { assumeRunning } from './assumed.ts';
import { readLivePods } from './live.ts';
import type { ControllerRecord, PodRecord, Scene } from './scene.ts';
import { Subjects } from './subjects.ts';

/** Builds a scene from the pods in the input, and those that its other workloads would have. */
export function sceneOf(inventory: Inventory, nodeSet: NodeSet): Scene {
  const subjects = new Subjects(inventory);
  const { pods, controllers } = readLivePods(
    inventory.ofType('Pod').filter(isInCluster),
    inventory,
    subjects,
  );
  const shown = new Set(pods.map(({ subject }) => subject));
  let isPlacementAssumed = false;

  for (const workload of inventory.workloads) {
    // An adopted pod is one of its controller's replicas.
    if (inventory.adopterOf(workload)) continue;
    const subject = subjects.ofWorkload(workload);
    if (shown.has(subject)) continue;
    const { controller, pod } = assumeRunning(workload, subject, inventory);
    // Where the input has the cluster's pods, a live workload without any really has none.
    const hasNone = workload.object.isLive && shown.size > 0;
    if (controller) controllers.push(hasNone ? { ...controller, isAssumed: false } : controller);
    if (pod && !hasNone) pods.push(pod);
    isPlacementAssumed ||= !hasNone && workload.isLongRunning;
  }
  return {
    inventory,
    nodeSet,
    pods,
    controllers,
    budgetsOf: budgetsByLabels(inventory, pods, controllers),
    isPlacementAssumed,
  };
}

function isInCluster(pod: KubeObject): boolean {
  const { field, isLive } = pod;
  return (
    isLive ||
    field.get('status', 'phase').isSet ||
    field.get('spec', 'nodeName').isSet ||
    controllerOf(pod) !== undefined
  );
}

function budgetsByLabels(
  { budgets }: Inventory,
  pods: readonly PodRecord[],
  controllers: readonly ControllerRecord[],
): Map<Labels, Budget[]> {
  const indexes = new Map<string, LabelIndex<PodRequirements>>();
  const all = [...pods.map((pod) => pod.requirements), ...controllers.map((each) => each.template)];
  for (const requirements of new Set(all)) {
    const index = getOrCreate(indexes, requirements.namespace, () => new LabelIndex());
    index.add(requirements, requirements.labels);
  }
  const byLabels = new Map<Labels, Budget[]>();
  for (const budget of budgets) {
    const selected =
      budget.selector && indexes.get(budget.object.namespace)?.select(budget.selector);
    for (const labels of new Set(selected?.map((each) => each.labels)))
      append(byLabels, labels, budget);
  }
  return byLabels;
}
