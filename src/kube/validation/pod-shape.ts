import { childOf, type Mapping } from '../../base/field.ts';
import { labelKeyFault, labelValueFault } from '../objects/labels.ts';
import { LARGEST_INT32 } from '../objects/portion.ts';
import { parseQuantity } from '../objects/quantity.ts';
import { DEFAULT_GRACE_SECONDS } from '../pods/termination.ts';
import {
  fault,
  type Fault,
  flag,
  integer,
  listOf,
  mapOf,
  oneOf,
  record,
  type Shape,
  text,
  VALID,
} from './shape.ts';

export const count = integer(0, LARGEST_INT32);
export const labels = mapOf(text(labelValueFault), labelKeyFault);
export const metadata = record({
  name: text(),
  namespace: text(),
  labels,
  annotations: mapOf(text()),
});

function quantity(mayBeNegative: boolean): Shape {
  return (value) => {
    const amount = parseQuantity(value);
    if (amount === undefined) return fault('it is not a quantity such as 500m, 2, 512Mi or 1G');
    return amount < 0n && !mayBeNegative ? fault('it must not be negative') : VALID;
  };
}
export const quantities = mapOf(quantity(false));
export const signedQuantities = mapOf(quantity(true));

export const portNumber = integer(1, 65_535);
export const portOrName: Shape = (value) => {
  if (typeof value !== 'string') return portNumber(value);
  return /^\d+$/.test(value)
    ? fault('in quotes it is the name of a port, and a name needs a letter')
    : VALID;
};

function expressions(...comparisons: readonly string[]): Shape {
  const operator = oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', ...comparisons);
  return listOf(
    record({ key: text(labelKeyFault), operator, values: listOf(text()) }, (expression) => {
      const { values, operator: name } = expression;
      if (typeof values === 'string') return VALID;
      const hasValues = Array.isArray(values) && values.length > 0;
      if (!name) return fault('it needs an operator');
      if ((name === 'In' || name === 'NotIn') && !hasValues)
        return fault(`${name} needs values`, 'operator');
      if ((name === 'Exists' || name === 'DoesNotExist') && hasValues)
        return fault(`${name} takes no values`, 'operator');
      return VALID;
    }),
  );
}

export const selector = record(
  { matchLabels: labels, matchExpressions: expressions() },
  (value) => {
    const stray = Object.keys(value).find(
      (key) => key !== 'matchLabels' && key !== 'matchExpressions',
    );
    return stray === undefined
      ? VALID
      : fault('labels in this selector belong under matchLabels', stray);
  },
);

const resources = record({ requests: quantities, limits: quantities }, ({ requests, limits }) =>
  Object.entries(requests ?? {}).flatMap(([name, request]) => {
    const wanted = parseQuantity(request);
    // `kubectl apply` drops a null, so a null limit does not mean zero.
    const most = parseQuantity(childOf(limits, name) ?? undefined);
    const exceeds = wanted !== undefined && most !== undefined && wanted > most;
    return exceeds ? fault('a request must not be above its limit', 'requests', name) : VALID;
  }),
);

const HANDLERS = {
  httpGet: record({ path: text(), port: portOrName }),
  tcpSocket: record({ port: portOrName }),
  grpc: record({ port: portNumber }),
  exec: record({ command: listOf(text()) }),
};

function probe(successThreshold: Shape): Shape {
  const timing = {
    initialDelaySeconds: count,
    periodSeconds: count,
    timeoutSeconds: count,
    failureThreshold: count,
  };
  return record({ ...HANDLERS, ...timing, successThreshold }, (value) =>
    countSet(value, Object.keys(HANDLERS)) === 1
      ? VALID
      : fault('a probe needs exactly one of httpGet, tcpSocket, grpc and exec'),
  );
}

/** A patch that gives a hook another handler than its base has leaves it with both. */
const hook = record({ ...HANDLERS, sleep: record({ seconds: count }) }, (value) =>
  countSet(value, ['exec', 'httpGet', 'tcpSocket', 'sleep']) > 1
    ? fault('it must have only one handler')
    : VALID,
);

function countSet(value: Mapping, keys: readonly string[]): number {
  return keys.filter((key) => (value[key] ?? undefined) !== undefined).length;
}

const containers = listOf(
  record({
    name: text(),
    image: text(),
    command: listOf(text()),
    args: listOf(text()),
    env: listOf(record({ name: text(), value: text() })),
    ports: listOf(
      record({ name: text(), containerPort: portNumber, hostPort: integer(0, 65_535) }),
    ),
    resources,
    livenessProbe: probe(integer(0, 1)),
    startupProbe: probe(integer(0, 1)),
    readinessProbe: probe(count),
    lifecycle: record({ preStop: hook }),
  }),
);

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const podTerms = record({
  [REQUIRED]: listOf(record({ labelSelector: selector, topologyKey: text() })),
});
const nodeTerms = record(
  { nodeSelectorTerms: listOf(record({ matchExpressions: expressions('Gt', 'Lt') })) },
  ({ nodeSelectorTerms: terms }) =>
    Array.isArray(terms) && terms.length === 0
      ? fault('it needs at least one term', 'nodeSelectorTerms')
      : VALID,
);

export const podSpec = record(
  {
    containers,
    initContainers: containers,
    resources,
    terminationGracePeriodSeconds: integer(-Infinity, Infinity),
    hostNetwork: flag,
    nodeSelector: labels,
    tolerations: listOf(
      record({
        key: text(),
        value: text(),
        effect: oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute'),
      }),
    ),
    affinity: record({
      nodeAffinity: record({ [REQUIRED]: nodeTerms }),
      podAffinity: podTerms,
      podAntiAffinity: podTerms,
    }),
    topologySpreadConstraints: listOf(
      record({ maxSkew: integer(1, LARGEST_INT32), labelSelector: selector }),
    ),
    volumes: listOf(record({})),
  },
  sleepsPastGrace,
);

function sleepsPastGrace(spec: Mapping): readonly Fault[] {
  const grace = spec['terminationGracePeriodSeconds'] ?? DEFAULT_GRACE_SECONDS;
  if (typeof grace !== 'number') return VALID;
  const sleepAt = ['lifecycle', 'preStop', 'sleep', 'seconds'];
  return ['containers', 'initContainers'].flatMap((key) => {
    const items: unknown = spec[key];
    return (Array.isArray(items) ? items : []).flatMap((container: unknown, index) => {
      const seconds = sleepAt.reduce(childOf, container);
      return typeof seconds === 'number' && seconds > grace
        ? fault(`it must not be above the grace period of ${grace} s`, key, index, ...sleepAt)
        : VALID;
    });
  });
}

export const podTemplate = record({ metadata, spec: podSpec });
