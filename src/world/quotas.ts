import type { Capacity } from '../inventory/capacity.ts';
import { formatQuantity } from '../kube/objects/quantity.ts';
import { quotaChargeOf, tightestQuota } from '../kube/objects/quota.ts';
import { addResources, multiplyResources, type Resources } from '../kube/pods/resources.ts';
import type { PodRequirements } from '../kube/scheduling/pod-requirements.ts';

/** Quota admission. A pod is charged until it is gone or has finished. */
export class Quotas {
  readonly #usage = new Map<string, Resources>();

  constructor(private readonly capacity: Capacity) {}

  applyTo({ namespace }: PodRequirements): boolean {
    return this.capacity.quotasIn(namespace).length > 0;
  }

  /** Returns why a quota refuses one more such pod, or `undefined` if none does. */
  refusalOf({ namespace, resources }: PodRequirements): string | undefined {
    const limits = this.capacity.quotasIn(namespace);
    if (limits.length === 0) return undefined;
    const room = tightestQuota(limits, this.#usageIn(namespace), quotaChargeOf(resources));
    if (room?.pods !== 0) return undefined;
    const { quota, name, hard } = room.limit;
    return `ResourceQuota ${quota.name} has no ${name} left for another pod (${formatQuantity(room.used, name)} of ${formatQuantity(hard, name)} used)`;
  }

  charge({ namespace, resources }: PodRequirements, sign: 1 | -1): void {
    if (this.capacity.quotasIn(namespace).length === 0) return;
    const charge = multiplyResources(quotaChargeOf(resources), sign);
    this.#usage.set(namespace, addResources(this.#usageIn(namespace), charge));
  }

  #usageIn(namespace: string): Resources {
    return this.#usage.get(namespace) ?? new Map();
  }
}
