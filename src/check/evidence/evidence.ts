import { formatPath } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { list } from '../../base/words.ts';
import type { InspectedUnit } from '../../inventory/containers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { partlyKnownPoolNeededBy } from '../../inventory/node-set.ts';
import { claimsOf } from '../../kube/pods/pod.ts';
import { hardConstraintOf } from '../../kube/scheduling/constraints.ts';
import {
  formatKubeVersion,
  type KubeVersion,
  NEWEST_KNOWN_VERSION,
} from '../../kube/versions/version.ts';
import { needsRoomToSurge } from '../../kube/workloads/strategy.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { DECIDED_BY_OPERATORS, type ObjectNeed, resourcesOf } from '../../rules/needs.ts';
import { lacksOfConnections } from './connections.ts';
import { lackInContainer } from './containers.ts';
import { lacksByInjection } from './injected.ts';
import type { Lack } from './lack.ts';
import { unfoundLivenessHandler } from './liveness-handler.ts';
import { unreadSettings } from './mounted-settings.ts';
import { EVERY_FIELD } from './placeholder-fields.ts';
import { lacksByPlaceholders } from './placeholders.ts';

const CLUSTER_NEEDS: readonly ObjectNeed[] = [
  'pods',
  'namespaces',
  'services',
  'poddisruptionbudgets',
  'horizontalpodautoscalers',
  'persistentvolumeclaims',
  'resourcequotas',
  'webhooks',
];

/** Works out what the rules lack for each workload of one unit. */
export class Evidence {
  readonly #ofAll: readonly Lack[];
  readonly #placeholders: ReadonlyMap<Workload, readonly Lack[]>;
  readonly #connections: ReadonlyMap<Workload, Lack>;

  constructor(
    private readonly unit: InspectedUnit,
    targetVersion: KubeVersion,
  ) {
    this.#ofAll = [...unlistedResources(unit.inventory), ...unknownVersion(targetVersion)];
    this.#connections = lacksOfConnections(unit);
    this.#placeholders = lacksByPlaceholders(unit.inventory);
  }

  lacksOf(workload: Workload): Lack[] {
    const { inventory, images } = this.unit;
    const placeholders = this.#placeholders.get(workload) ?? [];
    const own = inventory.hasPods(workload)
      ? [
          ...(decidedByOperator(workload) ??
            workload.pod.containers.map((container) =>
              lackInContainer(container, workload, images),
            )),
          unreadSettings(workload, images),
          unfoundLivenessHandler(workload, images),
          unknownNodes(workload, inventory),
          ...lacksByInjection(workload, inventory),
          absentClaim(workload, inventory),
          this.#connections.get(workload),
          unknownReadinessGate(workload, inventory),
          placeholders.some(({ needs }) => needs.includes('replicas'))
            ? undefined
            : unknownScale(workload, inventory),
        ]
      : [];
    return [
      ...[...own, unknownValues(workload, inventory)].filter((lack) => lack !== undefined),
      ...placeholders,
      ...this.#ofAll,
    ];
  }
}

function decidedByOperator({ operator }: Workload): Lack[] | undefined {
  if (operator?.name === undefined) return undefined;
  return [
    {
      needs: DECIDED_BY_OPERATORS,
      reason:
        'An operator decides how these pods start, stop and are replaced, and that is not judged',
      detail: operator.name,
      remedy: '`seatrial simulate upgrade` plays their budgets and placement',
    },
  ];
}

function unlistedResources({ unlistedResources: unlisted }: Inventory): Lack[] {
  return CLUSTER_NEEDS.flatMap((need) => {
    const missing = resourcesOf(need).filter((resource) => unlisted.includes(resource));
    if (missing.length === 0) return [];
    return {
      needs: [need],
      reason: `The cluster did not list its ${list(missing)}`,
      remedy: 'Read it with a role that may list them',
    };
  });
}

function unknownVersion(target: KubeVersion): Lack[] {
  if (target <= NEWEST_KNOWN_VERSION) return [];
  const [wanted, known] = [target, NEWEST_KNOWN_VERSION].map(formatKubeVersion);
  return [
    {
      needs: ['versions'],
      reason: `What Kubernetes ${wanted} removes is not known, since this seatrial knows versions up to ${known}`,
      remedy: 'Use a newer seatrial',
    },
  ];
}

/** For a pod that any node would take, room is assumed. A DaemonSet that suits no node simply has no pods. */
function unknownNodes({ pod, controller }: Workload, { nodeSet }: Inventory): Lack | undefined {
  const pool = nodeSet && controller !== 'daemon' && partlyKnownPoolNeededBy(pod, nodeSet);
  if (pool && hardConstraintOf(pod))
    return {
      needs: ['nodes'],
      reason: 'These pods need a pool whose labels or taints Terraform does not show in full',
      detail: pool.description?.address ?? pool.name,
      remedy: 'Give the state after apply, or --cluster',
    };
  const constraint = nodeSet || controller === 'daemon' ? undefined : hardConstraintOf(pod);
  return (
    constraint && {
      needs: ['nodes'],
      reason: 'The nodes are not known, and not every node would take these pods',
      detail: formatPath(constraint.path.slice(pod.spec.path.length, pod.spec.path.length + 2)),
      remedy: 'Give --nodes FILE or --cluster, or describe the pools in seatrial.yaml',
    }
  );
}

function unknownReadinessGate(workload: Workload, inventory: Inventory): Lack | undefined {
  if (inventory.externalEntryOf(workload) === undefined) return undefined;
  const key = inventory
    .frontsOf(workload)
    .find((front) => front.readinessGateLabel)?.readinessGateLabel;
  if (key === undefined) return undefined;
  const namespace = inventory.find('Namespace', '', workload.pod.namespace);
  if (namespace && !isPlaceholder(namespace.field.valueAt('metadata', 'labels', key)))
    return undefined;
  return {
    needs: ['readiness-gates'],
    reason:
      "The Namespace's labels are not in the input, so whether rollouts wait for the AWS load balancer is not known",
    detail: workload.pod.namespace,
    remedy: `Check the Namespace together with the workload. It needs the label ${key}: enabled`,
  };
}

/** Only a rollout that starts a new pod beside the old one turns on a claim's access modes. */
function absentClaim(
  { pod, strategy, replicas, isScalable }: Workload,
  inventory: Inventory,
): Lack | undefined {
  if (!isScalable || !needsRoomToSurge(strategy, replicas ?? 1)) return undefined;
  const names = claimsOf(pod).flatMap((claim) => claim.text() ?? []);
  const absent = names.filter(
    (name) => !inventory.find('PersistentVolumeClaim', pod.namespace, name),
  );
  if (absent.length === 0) return undefined;
  return {
    needs: ['persistentvolumeclaims'],
    reason:
      'A claim is not in the input, so whether the old and the new pod can share its volume is not known',
    detail: list(absent),
    remedy: 'Check the claim together with the workload',
  };
}

function unknownScale(workload: Workload, inventory: Inventory): Lack | undefined {
  if (!workload.isScalable || inventory.scaleOf(workload).floor !== undefined) return undefined;
  return {
    needs: ['replicas'],
    reason:
      'The number of replicas is not known, because it is set by an autoscaler or a value that could not be read',
    remedy: 'Check the running cluster with --cluster',
  };
}

function unknownValues({ object }: Workload, inventory: Inventory): Lack | undefined {
  const unknown = inventory.unitOf(object).unknownValues;
  return (
    unknown && {
      needs: [...EVERY_FIELD, 'poddisruptionbudgets', 'horizontalpodautoscalers'],
      reason: 'Some values are encrypted or not in the repository, and may change what is rendered',
      detail: list(unknown),
      remedy: 'Check the running cluster with --cluster',
    }
  );
}
