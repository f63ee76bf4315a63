import { isDeepStrictEqual } from 'node:util';
import type { Inventory } from '../inventory/inventory.ts';
import { isEligibleNode, possibleNodes } from '../inventory/node-set.ts';
import { withSynonymsRenamed } from '../kube/nodes/node-labels.ts';
import { nodeRequirementsOf } from '../kube/nodes/node-selection.ts';
import { readTolerations } from '../kube/nodes/taint.ts';
import type { Workload } from '../kube/workloads/workload.ts';

/** A workload, with the objects around it. */
export interface Situated {
  readonly workload: Workload;
  readonly inventory: Inventory;
}

const PLACING_KEYS = [
  'nodeName',
  'nodeSelector',
  'affinity',
  'tolerations',
  'topologySpreadConstraints',
  'priorityClassName',
  'runtimeClassName',
  'schedulerName',
];

/** What controllers make of a workload. Each name can follow "would change ". */
const ASPECTS: Readonly<Record<string, (situated: Situated) => unknown>> = {
  'its number of replicas': ({ workload, inventory }) => {
    const { floor, ceiling } = inventory.scaleOf(workload);
    const autoscalers = inventory.autoscalersOf(workload).map(({ object }) => object.name);
    return [workload.replicas, floor, ceiling, autoscalers];
  },
  // A request can wake an autoscaler, and decides which nodes have room.
  'the resources of its pods': ({ workload: { pod } }) => [
    pod.spec.valueAt('resources'),
    ...[...pod.initContainers, ...pod.containers].map(({ field }) => field.valueAt('resources')),
  ],
  'where its pods may run': (situated) => [placingFieldsOf(situated), eligibleNodesOf(situated)],
  'how many of its pods a rollout stops': ({ workload: { strategy } }) =>
    strategy?.type === 'RollingUpdate'
      ? [strategy.maxSurge, strategy.maxUnavailable]
      : strategy?.type,
  'how many of its pods a drain may evict': ({ workload, inventory }) =>
    inventory.budgetsOf(workload).map(({ limit }) => limit),
  'which Services send it requests': ({ workload, inventory }) =>
    new Set(inventory.servicesOf(workload).map(({ object }) => object.name)),
  "which other workloads' pods it selects": ({ workload, inventory }) =>
    inventory
      .select(workload.selector?.length ? workload.selector : undefined, workload.pod.namespace)
      // A chart may give its test pods a new name at each render, so they are only counted.
      .filter((each) => each !== workload).length,
};

/** Names the first way in which two versions of a workload differ in size, placement or availability. */
export function footprintChange(before: Situated, after: Situated): string | undefined {
  return Object.entries(ASPECTS).find(
    ([, read]) => !isDeepStrictEqual(read(before), read(after)),
  )?.[0];
}

function placingFieldsOf({ workload: { pod } }: Situated): unknown {
  const written = JSON.stringify(PLACING_KEYS.map((key) => pod.spec.valueAt(key)));
  return JSON.parse(withSynonymsRenamed(written));
}

/** Only a pod that selects nodes can gain or lose one without a change of its fields' meaning. */
function eligibleNodesOf({ workload: { pod }, inventory: { nodeSet } }: Situated): unknown {
  const terms = nodeRequirementsOf(pod);
  if (!nodeSet || terms.every(({ length }) => length === 0)) return undefined;
  const tolerations = readTolerations(pod.spec.get('tolerations'));
  return possibleNodes(nodeSet).map((node) => isEligibleNode(node, terms, tolerations));
}
