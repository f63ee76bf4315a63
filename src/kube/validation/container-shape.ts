import { childOf, type Mapping } from '../../base/field.ts';
import { labelKeyFault } from '../objects/labels.ts';
import { ONE, parseQuantity } from '../objects/quantity.ts';
import {
  allOf,
  fault,
  faultGiven,
  flag,
  integer,
  isWritten,
  itemsOf,
  listOf,
  mapOf,
  needs,
  oneOf,
  record,
  type Shape,
  text,
  uniqueBy,
  VALID,
} from './shape.ts';
import { amount, count, portName, portNumber, portOrName, protocol } from './value-shapes.ts';

const isHugePages = (name: string) => name.startsWith('hugepages-');
/** An extended resource, such as a GPU, has a domain that is not Kubernetes' own. */
const isExtended = (name: string) => name.includes('/') && !name.includes('kubernetes.io/');

function resourceNameFault(name: string): string | undefined {
  if (name === 'cpu' || name === 'memory' || name === 'ephemeral-storage') return undefined;
  return name.includes('/') || isHugePages(name)
    ? labelKeyFault(name)
    : 'a resource is cpu, memory, ephemeral-storage or hugepages-SIZE, or has a domain as nvidia.com/gpu does';
}

const amounts = allOf(
  mapOf(amount, resourceNameFault),
  record({}, (value) => {
    for (const name in value) {
      if (isExtended(name) && (parseQuantity(value[name]) ?? 0n) % ONE !== 0n)
        return fault('it must be a whole number', name);
    }
    return VALID;
  }),
);

export const resources = record({ requests: amounts, limits: amounts }, ({ requests, limits }) =>
  Object.entries(requests ?? {}).flatMap(([name, request]) => {
    // `kubectl apply` drops a null, so a null limit does not mean zero.
    const limit = childOf(limits, name) ?? undefined;
    const [wanted, most] = [parseQuantity(request ?? undefined), parseQuantity(limit)];
    if (wanted === undefined) return VALID;
    if (most !== undefined && wanted > most)
      return fault('a request must not be above its limit', 'requests', name);
    if (wanted === most || !(isExtended(name) || isHugePages(name))) return VALID;
    const given = [name, limit, limits, ...Object.keys(limits ?? {})];
    return faultGiven(given, 'a request for this resource needs an equal limit', 'requests', name);
  }),
);

const ACTIONS = {
  httpGet: record(
    { path: text(), port: portOrName, scheme: oneOf('HTTP', 'HTTPS') },
    needs('port'),
  ),
  tcpSocket: record({ port: portOrName }, needs('port')),
  exec: record({ command: listOf(text()) }, ({ command }) =>
    itemsOf(command).length === 0 ? faultGiven([command], 'it needs a command') : VALID,
  ),
};

function countSet(value: Mapping, keys: readonly string[]): number {
  return keys.filter((key) => isWritten(value[key])).length;
}

function probe(successThreshold: Shape, terminationGracePeriodSeconds: Shape): Shape {
  const handlers = { ...ACTIONS, grpc: record({ port: portNumber }, needs('port')) };
  const names = Object.keys(handlers);
  const timing = {
    initialDelaySeconds: count,
    periodSeconds: count,
    timeoutSeconds: count,
    failureThreshold: count,
    successThreshold,
    terminationGracePeriodSeconds,
  };
  return record({ ...handlers, ...timing }, (value) =>
    countSet(value, names) === 1
      ? VALID
      : fault('a probe needs exactly one of httpGet, tcpSocket, grpc and exec'),
  );
}

const killingProbe = probe(integer(0, 1), integer(1, Infinity));

/** A patch that gives a hook another handler than its base has leaves it with both. */
const hook = record({ ...ACTIONS, sleep: record({ seconds: count }) }, (value) => {
  const handlers = countSet(value, ['exec', 'httpGet', 'tcpSocket', 'sleep']);
  if (handlers === 0) return fault('it needs one of exec, httpGet and sleep');
  return handlers > 1 ? fault('it must have only one handler') : VALID;
});

const port = record(
  { name: portName, containerPort: portNumber, hostPort: integer(0, 65_535), protocol },
  needs('containerPort'),
);

const FIELDS = {
  name: text(),
  image: text(),
  imagePullPolicy: oneOf('Always', 'IfNotPresent', 'Never'),
  restartPolicy: oneOf('Always', 'OnFailure', 'Never'),
  command: listOf(text()),
  args: listOf(text()),
  env: listOf(
    record({ name: text(), value: text() }, ({ name, value, valueFrom }) => {
      if (!name) return fault('it needs a name');
      return value && isWritten(valueFrom)
        ? faultGiven([value, valueFrom], 'it must not be set beside value', 'valueFrom')
        : VALID;
    }),
  ),
  ports: allOf(listOf(port), uniqueBy('name')),
  resources,
  livenessProbe: killingProbe,
  startupProbe: killingProbe,
  readinessProbe: probe(count, () =>
    fault('a readiness probe kills nothing, so it must not be set'),
  ),
  lifecycle: record({ preStop: hook, postStart: hook }),
  securityContext: record({
    runAsUser: count,
    runAsGroup: count,
    runAsNonRoot: flag,
    readOnlyRootFilesystem: flag,
  }),
};

export const container = record(FIELDS);

const FOR_SIDECARS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle'];

export const initContainer = record(FIELDS, (value) => {
  const key = FOR_SIDECARS.find((each) => isWritten(value[each]));
  if (key === undefined || value['restartPolicy'] === 'Always') return VALID;
  const reason = 'an init container may have it only with restartPolicy: Always';
  return faultGiven([value['restartPolicy'], value[key]], reason, key);
});
