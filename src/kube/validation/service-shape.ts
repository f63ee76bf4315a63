import { childOf } from '../../base/field.ts';
import {
  allOf,
  fault,
  faultGiven,
  flag,
  integer,
  isUnknown,
  itemsOf,
  listOf,
  needs,
  oneOf,
  record,
  type Shape,
  text,
  uniqueBy,
  VALID,
} from './shape.ts';
import { labels, portNumber, portOrName, protocol } from './value-shapes.ts';

/** Zero stands for the Service's own port. */
const targetPort: Shape = (value) => (value === 0 ? VALID : portOrName(value));

const name = text((value) =>
  /^([a-z\d]([-a-z\d]{0,61}[a-z\d])?)?$/.test(value)
    ? undefined
    : 'it may hold up to 63 lower-case letters, digits and inner hyphens',
);

const namedIfSeveral: Shape = (value) => {
  const items = itemsOf(value);
  const at = items.findIndex((port) => !childOf(port, 'name') && !isUnknown(port));
  return items.length > 1 && at !== -1 ? fault('each of several ports needs a name', at) : VALID;
};

const uniquePorts = uniqueBy('port', 'protocol');
const withProtocol = (port: unknown) => ({
  port: childOf(port, 'port'),
  protocol: childOf(port, 'protocol') || 'TCP',
});

export const serviceSpec = record(
  {
    type: oneOf('ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'),
    selector: labels,
    publishNotReadyAddresses: flag,
    externalTrafficPolicy: oneOf('Cluster', 'Local'),
    ports: allOf(
      listOf(
        record(
          { name, port: portNumber, targetPort, protocol, nodePort: integer(0, 65_535) },
          needs('port'),
        ),
      ),
      namedIfSeveral,
      uniqueBy('name'),
      (value) =>
        itemsOf(value).length > 1 ? uniquePorts(itemsOf(value).map(withProtocol)) : VALID,
    ),
  },
  ({ type, clusterIP, clusterIPs, ports, externalIPs, externalTrafficPolicy }) => {
    if (type === 'ExternalName' || isUnknown(type)) return VALID;
    const isExposed = type === 'NodePort' || type === 'LoadBalancer';
    if (clusterIP === 'None' && isExposed)
      return fault(`a ${type} cannot be headless`, 'clusterIP');
    if (clusterIP !== 'None' && !clusterIPs && itemsOf(ports).length === 0)
      return faultGiven([clusterIP, ports], 'a Service that is not headless needs a port', 'ports');
    if (isExposed) return VALID;
    const reason = 'it needs the type NodePort or LoadBalancer';
    if (externalTrafficPolicy && !externalIPs)
      return faultGiven([externalTrafficPolicy], reason, 'externalTrafficPolicy');
    const at = itemsOf(ports).findIndex((port) => Number(childOf(port, 'nodePort')) > 0);
    return at === -1 ? VALID : fault(reason, 'ports', at, 'nodePort');
  },
);
