import { getOrCreate } from '../base/collections.ts';
import type { Field } from '../base/field.ts';
import { isPlaceholder } from '../base/placeholder.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import {
  quotaChargeOf,
  type QuotaLimit,
  type QuotaRoom,
  readQuotaLimits,
  tightestQuota,
} from '../kube/objects/quota.ts';
import type { Pod } from '../kube/pods/pod.ts';
import {
  addResources,
  multiplyResources,
  podResourceRequirements,
  readContainerDefaults,
  type ResourceRequirements,
  type Resources,
} from '../kube/pods/resources.ts';
import type { Workload } from '../kube/workloads/workload.ts';

/** Whether a placeholder stands for some of the requests or limits of a container or pod spec. */
export function hasUnknownResources(holder: Field): boolean {
  const resources = holder.get('resources');
  return [resources, resources.get('requests'), resources.get('limits')].some(
    (field) => field.text() !== undefined || field.entries().some(([key]) => isPlaceholder(key)),
  );
}

interface InventoryView {
  readonly workloads: readonly Workload[];
  ofType(type: string): KubeObject[];
  scaleOf(workload: Workload): { readonly floor: number | undefined };
}

/** The defaults that each namespace's LimitRanges give, and the room that its quotas leave. */
export class Capacity {
  readonly #defaults = new Map<string, ResourceRequirements>();
  readonly #limits = new Map<string, QuotaLimit[]>();
  readonly #usage = new Map<string, Resources>();

  constructor(private readonly inventory: InventoryView) {}

  defaultsIn(namespace: string): ResourceRequirements {
    return getOrCreate(this.#defaults, namespace, () =>
      readContainerDefaults(this.#objectsIn(namespace, 'LimitRange')),
    );
  }

  quotasIn(namespace: string): readonly QuotaLimit[] {
    return getOrCreate(this.#limits, namespace, () =>
      this.#objectsIn(namespace, 'ResourceQuota').flatMap(readQuotaLimits),
    );
  }

  chargeOf(pod: Pod): Resources {
    return quotaChargeOf(podResourceRequirements(pod, this.defaultsIn(pod.namespace)));
  }

  /** Returns the quota room for more of a pod at best, when every workload is at its minimum. */
  roomFor(pod: Pod): QuotaRoom | undefined {
    const limits = this.quotasIn(pod.namespace);
    if (limits.length === 0) return undefined;
    return tightestQuota(limits, this.#leastUsageIn(pod.namespace), this.chargeOf(pod));
  }

  #leastUsageIn(namespace: string): Resources {
    return getOrCreate(this.#usage, namespace, () =>
      this.inventory.workloads
        .filter(({ pod, isLongRunning }) => pod.namespace === namespace && isLongRunning)
        .map((each) =>
          multiplyResources(this.chargeOf(each.pod), this.inventory.scaleOf(each).floor ?? 0),
        )
        .reduce(addResources, new Map()),
    );
  }

  #objectsIn(namespace: string, type: string): KubeObject[] {
    return this.inventory.ofType(type).filter((object) => object.namespace === namespace);
  }
}
