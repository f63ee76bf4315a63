import type { Capacity } from '../../inventory/capacity.ts';
import { formatQuantity } from '../../kube/quantity.ts';
import { quotaChargeOf, tightestQuota } from '../../kube/quota.ts';
import { addResources, multiplyResources, type Resources } from '../../kube/resources.ts';
import type { Demands } from '../../kube/scheduling/demands.ts';

/** Quota admission. A pod is charged until it is gone or has finished. */
export class Quotas {
  readonly #usage = new Map<string, Resources>();

  constructor(private readonly capacity: Capacity) {}

  applyTo({ namespace }: Demands): boolean {
    return this.capacity.quotasIn(namespace).length > 0;
  }

  /** Why one more such pod is not created. */
  refusalOf({ namespace, requirements }: Demands): string | undefined {
    const limits = this.capacity.quotasIn(namespace);
    const room =
      limits.length > 0
        ? tightestQuota(
            limits,
            this.#usage.get(namespace) ?? new Map(),
            quotaChargeOf(requirements),
          )
        : undefined;
    if (room?.pods !== 0) return undefined;
    const { quota, name, hard } = room.limit;
    return `ResourceQuota ${quota.name} has no ${name} left for another pod (${formatQuantity(room.used, name)} of ${formatQuantity(hard, name)} used)`;
  }

  charge({ namespace, requirements }: Demands, sign: 1 | -1): void {
    if (this.capacity.quotasIn(namespace).length === 0) return;
    this.#usage.set(
      namespace,
      addResources(
        this.#usage.get(namespace) ?? new Map(),
        multiplyResources(quotaChargeOf(requirements), sign),
      ),
    );
  }
}
