import type { Inventory } from '../../inventory/inventory.ts';
import type { Container } from '../../kube/container.ts';
import type { Service, ServicePort } from '../../kube/service.ts';
import type { Workload } from '../../kube/workload.ts';
import { isPlaceholder } from '../../source/placeholder.ts';

/** Serving workloads with the Services that reach them: a named port passes over pods that lack it. */
export function* receivingTraffic(
  inventory: Inventory,
): Iterable<{ workload: Workload; services: Service[] }> {
  for (const workload of inventory.serving()) {
    const mayReach = ({ target }: ServicePort) =>
      typeof target !== 'string' ||
      isPlaceholder(target) ||
      workload.pod.containers.some((each) => mayDeclarePort(each, target));
    const services = inventory
      .servicesOf(workload)
      .filter(({ ports }) => ports.length === 0 || ports.some(mayReach));
    if (services.length > 0) yield { workload, services };
  }
}

/** Whether it declares a port, or may do so once its placeholders are filled in. */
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
