import { getOrCreate } from '../../base/collections.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Service } from '../../kube/objects/service.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Workload } from '../../kube/workloads/workload.ts';

interface Receiver {
  readonly workload: Workload;
  readonly services: readonly Service[];
}

const receivers = new WeakMap<Inventory, readonly Receiver[]>();

/** Returns the serving workloads, each with the Services that reach it. */
export function receivingTraffic(inventory: Inventory): readonly Receiver[] {
  return getOrCreate(receivers, inventory, () =>
    inventory
      .serving()
      .map((workload) => ({
        workload,
        services: inventory.trafficServicesOf(workload).filter((each) => mayReach(each, workload)),
      }))
      .filter(({ services }) => services.length > 0),
  );
}

/** A Service with a named target port skips the pods that do not declare that name. */
function mayReach({ ports }: Service, { pod }: Workload): boolean {
  return (
    ports.length === 0 ||
    ports.some(
      ({ target }) =>
        typeof target !== 'string' ||
        isPlaceholder(target) ||
        pod.containers.some((each) => mayDeclarePort(each, target)),
    )
  );
}

/** Whether a container declares a port, or may do so once its placeholders are filled in. */
export function mayDeclarePort({ field, ports }: Container, port: number | string): boolean {
  return (
    isPlaceholder(field.get('ports').value) ||
    ports.some(({ name, number }) =>
      typeof port === 'string'
        ? name === port || isPlaceholder(name)
        : number === port || number === undefined,
    )
  );
}
