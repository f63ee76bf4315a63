import type { Field } from '../../base/field.ts';
import { Inventory } from '../../inventory/inventory.ts';
import { readObject } from '../../kube/objects/object.ts';
import { portsBehind } from '../../kube/objects/service.ts';
import { drilledWorkloadOf, type Overrides } from '../inputs/drilled-workload.ts';
import type { ProtocolName } from '../limits.ts';
import { portOfUrl } from '../networks/sockets.ts';

/**
 * Returns the protocol that a cluster's workload declares, as its manifest would. A URL with the
 * port or node port of one of its Services shows which of the pod's ports is meant.
 */
export function liveProtocolOf(
  object: Field,
  services: readonly Field[],
  url: URL,
  given: Overrides,
): ProtocolName | undefined {
  const objects = [object, ...services].map((field) => {
    const [apiVersion = '', kind = ''] = ['apiVersion', 'kind'].map((key) => field.get(key).text());
    return readObject(field, { apiVersion, kind }, 'default');
  });
  const inventory = new Inventory({ name: 'cluster', objects });
  const [workload] = inventory.workloads;
  if (!workload) return undefined;
  const asked = portOfUrl(url);
  const reached = inventory.trafficServicesOf(workload).map((service) => ({
    ...service,
    ports: service.ports.filter(
      ({ port, field }) => port === asked || field.get('nodePort').count() === asked,
    ),
  }));
  const port = given.port ?? portsBehind(reached, workload.pod)[0];
  return drilledWorkloadOf(workload, inventory, { port }).protocol;
}
