import { childOf, type Mapping } from '../../base/field.ts';
import {
  fault,
  type Fault,
  faultGiven,
  integer,
  isWritten,
  itemsOf,
  listOf,
  needs,
  oneOf,
  record,
  VALID,
} from './shape.ts';
import { count, metadata, positive } from './value-shapes.ts';

/** The key that holds the source of each type of metric. */
const SOURCES = new Map<unknown, string>([
  ['Resource', 'resource'],
  ['ContainerResource', 'containerResource'],
  ['Pods', 'pods'],
  ['Object', 'object'],
  ['External', 'external'],
]);

const resourceTarget = record(
  { type: oneOf('Utilization', 'AverageValue', 'Value'), averageUtilization: positive },
  ({ type, averageUtilization, averageValue }) => {
    if (!type) return fault('it needs a type');
    return isWritten(averageUtilization) === isWritten(averageValue)
      ? fault('it needs exactly one of averageUtilization and averageValue')
      : VALID;
  },
);
const resource = record({ target: resourceTarget }, (value) => {
  // autoscaling/v2beta1 has these two in place of a target.
  const isOldForm = isWritten(value['targetAverageUtilization'] ?? value['targetAverageValue']);
  return (isOldForm ? needs('name') : needs('name', 'target'))(value);
});

const metric = record(
  { type: oneOf(...[...SOURCES.keys()].map(String)), resource, containerResource: resource },
  (value) => {
    if (!value['type']) return fault('it needs a type');
    const source = SOURCES.get(value['type']);
    return source === undefined ? VALID : needs(source)(value);
  },
);

const scalingRules = record({
  stabilizationWindowSeconds: integer(0, 3600),
  selectPolicy: oneOf('Max', 'Min', 'Disabled'),
  policies: listOf(
    record(
      { type: oneOf('Pods', 'Percent'), value: positive, periodSeconds: integer(1, 1800) },
      needs('type', 'value', 'periodSeconds'),
    ),
  ),
});

const spec = record(
  {
    minReplicas: count,
    maxReplicas: positive,
    scaleTargetRef: record({}, needs('kind', 'name')),
    targetCPUUtilizationPercentage: positive,
    metrics: listOf(metric),
    behavior: record({ scaleUp: scalingRules, scaleDown: scalingRules }),
  },
  ({ minReplicas, maxReplicas }) => {
    if (!isWritten(maxReplicas)) return fault('it needs maxReplicas');
    return typeof minReplicas === 'number' &&
      typeof maxReplicas === 'number' &&
      maxReplicas < minReplicas
      ? fault('it must not be below minReplicas', 'maxReplicas')
      : VALID;
  },
);

/** With a metric that needs no pod, a minimum of 0 turns on a feature gate, which we cannot see. */
function cannotWake(object: Mapping): readonly Fault[] {
  if (childOf(object['spec'], 'minReplicas') !== 0) return VALID;
  const metrics = childOf(object['spec'], 'metrics');
  const types = itemsOf(metrics).map((each) => childOf(each, 'type'));
  // autoscaling/v1 keeps such metrics in an annotation.
  const annotated = [
    'metadata',
    'annotations',
    'autoscaling.alpha.kubernetes.io/metrics',
  ].reduce<unknown>(childOf, object);
  if (annotated || types.includes('Object') || types.includes('External')) return VALID;
  const reason = 'it must be at least 1, unless there is an Object or External metric';
  return faultGiven([metrics, ...itemsOf(metrics), ...types], reason, 'spec', 'minReplicas');
}

export const autoscaler = record({ metadata, spec }, cannotWake);
