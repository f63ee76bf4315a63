import { DEPLOYABLE_RESOURCES } from '../kube/kinds/registry.ts';

/**
 * Something that a rule reads, and that the input may lack or hold only as a placeholder. Where a rule
 * lacks one, the operations that it can break get no tick.
 */
export type Need =
  /** What starts in the containers: the image, and the way from PID 1 to each program. */
  | 'image'
  /** What each program does once it runs, which its source or settings show. */
  | 'source'
  /** The code that answers the liveness probe. */
  | 'liveness-handler'
  /** The application that a server such as uvicorn loads. */
  | 'application'
  /** The files of the ConfigMaps that the containers mount. */
  | 'mounted-settings'
  /** The containers that a webhook, such as a mesh's, adds to the pods. */
  | 'sidecars'
  /** What stands in front of the pods: which controller serves their routes, and how it reaches them. */
  | 'fronts'
  /** Whether the pods get a load balancer's readiness gate, which their Namespace decides. */
  | 'readiness-gates'
  /** How many connections its pools open and its database takes, and how long its gRPC server keeps one. */
  | 'connections'
  /** What hooks and sync waves create when, and what each workload among them waits for. */
  | 'install-order'
  /** What the roles of its service account allow. */
  | 'roles'
  /** The nodes. They count as lacking only for a pod that not every node would take. */
  | 'nodes'
  /** What the target version of Kubernetes serves, and the object's own `apiVersion`. */
  | 'versions'
  | ObjectNeed
  | FieldNeed;

/** Objects around a workload. Saved results hold these names, which are those of their resources. */
export type ObjectNeed =
  | 'workloads'
  | 'pods'
  | 'namespaces'
  | 'services'
  | 'poddisruptionbudgets'
  | 'horizontalpodautoscalers'
  | 'persistentvolumeclaims'
  | 'resourcequotas'
  | 'webhooks';

/** Parts of the workload's own manifest. `values` stands for any field that the API server validates,
 * `names` for those of the workload and its containers, and `template` for anything in its pods' template.
 */
export type FieldNeed =
  | 'replicas'
  | 'strategy'
  | 'selector'
  | 'annotations'
  | 'probes'
  | 'termination'
  | 'resources'
  | 'placement'
  | 'ports'
  | 'volumes'
  | 'names'
  | 'template'
  | 'values';

/** The parts of its workloads that an operator decides, and that its custom resource does not show. */
export const DECIDED_BY_OPERATORS: readonly Need[] = [
  'image',
  'source',
  'strategy',
  'selector',
  'probes',
  'termination',
  'ports',
];

export function readsWhatOperatorsDecide(needs: readonly Need[]): boolean {
  return needs.some((need) => DECIDED_BY_OPERATORS.includes(need));
}

const RESOURCES: Partial<Record<Need, readonly string[]>> = {
  workloads: DEPLOYABLE_RESOURCES.map(({ plural }) => plural),
  pods: ['pods'],
  namespaces: ['namespaces'],
  services: ['services'],
  poddisruptionbudgets: ['poddisruptionbudgets'],
  horizontalpodautoscalers: ['horizontalpodautoscalers', 'scaledobjects'],
  persistentvolumeclaims: ['persistentvolumeclaims'],
  resourcequotas: ['resourcequotas', 'limitranges'],
  webhooks: ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'],
};

/** Returns the resources that a cluster must list for a need to be met. */
export function resourcesOf(need: Need): readonly string[] {
  return RESOURCES[need] ?? [];
}
