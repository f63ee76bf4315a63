import { childOf, type Field } from '../../base/field.ts';
import { type KubeObject, typeOf } from '../objects/object.ts';
import { LARGEST_INT32, parsePortion } from '../objects/portion.ts';
import { versionMeantBy } from '../versions/api-versions.ts';
import {
  count,
  labels,
  metadata,
  podSpec,
  podTemplate,
  portNumber,
  portOrName,
  quantities,
  selector,
  signedQuantities,
} from './pod-shape.ts';
import { fault, faultsOf, integer, listOf, oneOf, record, type Shape, VALID } from './shape.ts';

export interface Rejection {
  readonly field: Field;
  readonly reason: string;
}

/** Returns why the API server would refuse an object, checking only the fields that we read. */
export function rejectionsOf(object: KubeObject): Rejection[] {
  // The server has accepted a live object, and a snapshot's redacted values would only mislead.
  if (object.isLive) return [];
  const shape = SHAPES.get(typeOf(object));
  const meant = shape && versionMeantBy(object);
  const faults = meant
    ? fault(`no Kubernetes has a ${object.kind} in that version; today's is ${meant}`, 'apiVersion')
    : faultsOf(shape ?? anyObject, object.field.value);
  return faults.map(({ path, reason }) => ({ field: object.field.get(...path), reason }));
}

function portion(maxPercent: number): Shape {
  return (value) => {
    const parsed = parsePortion(value);
    if (!parsed)
      return fault('it must be a whole number without quotes, or a whole percentage such as "25%"');
    return parsed.isPercent && parsed.amount > maxPercent
      ? fault('it must not be above 100%')
      : VALID;
  };
}

const isWritten = (value: unknown) => value !== undefined && value !== null;
const isZero = (value: unknown) => parsePortion(value)?.amount === 0;
const BOTH_ZERO = 'maxSurge and maxUnavailable must not both be 0';

const deploymentStrategy = record(
  {
    type: oneOf('RollingUpdate', 'Recreate'),
    rollingUpdate: record(
      { maxSurge: portion(Infinity), maxUnavailable: portion(100) },
      ({ maxSurge, maxUnavailable }) =>
        isZero(maxSurge) && isZero(maxUnavailable) ? fault(BOTH_ZERO, 'maxUnavailable') : VALID,
    ),
  },
  ({ type, rollingUpdate }) =>
    type === 'Recreate' && isWritten(rollingUpdate)
      ? fault('it must not be set beside type Recreate', 'rollingUpdate')
      : VALID,
);

const updateType = oneOf('RollingUpdate', 'OnDelete');

const daemonSetRolling = record(
  {
    type: updateType,
    rollingUpdate: record({ maxSurge: portion(100), maxUnavailable: portion(100) }),
  },
  ({ rollingUpdate }) => {
    const surge = parsePortion(childOf(rollingUpdate, 'maxSurge') ?? 0);
    const unavailable = parsePortion(childOf(rollingUpdate, 'maxUnavailable') ?? 1);
    if (!surge || !unavailable) return VALID;
    if (surge.amount === 0)
      return unavailable.amount === 0 ? fault(BOTH_ZERO, 'rollingUpdate', 'maxUnavailable') : VALID;
    return unavailable.amount === 0
      ? VALID
      : fault('a DaemonSet that surges must set maxUnavailable to 0', 'rollingUpdate', 'maxSurge');
  },
);

// With type OnDelete, the API server decodes the rolling limits but does not validate them.
const unusedPortion: Shape = (value) =>
  typeof value === 'string' ? VALID : integer(-LARGEST_INT32, LARGEST_INT32)(value);
const daemonSetOnDelete = record({
  rollingUpdate: record({ maxSurge: unusedPortion, maxUnavailable: unusedPortion }),
});
const daemonSetStrategy: Shape = (value) =>
  (childOf(value, 'type') === 'OnDelete' ? daemonSetOnDelete : daemonSetRolling)(value);

const controller = { selector, template: podTemplate, minReadySeconds: count };
const replicated = { ...controller, replicas: count };
const jobSpec = record({
  template: podTemplate,
  parallelism: count,
  ttlSecondsAfterFinished: count,
});
const claimSpec = record({
  accessModes: listOf(oneOf('ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')),
  resources: record({ requests: quantities }),
});

const budgetSpec = record(
  {
    selector,
    minAvailable: portion(100),
    maxUnavailable: portion(100),
    unhealthyPodEvictionPolicy: oneOf('IfHealthyBudget', 'AlwaysAllow'),
  },
  ({ minAvailable, maxUnavailable }) =>
    isWritten(minAvailable) && isWritten(maxUnavailable)
      ? fault('minAvailable and maxUnavailable must not both be set', 'maxUnavailable')
      : VALID,
);

const autoscalerSpec = record(
  {
    minReplicas: count,
    maxReplicas: integer(1, LARGEST_INT32),
    scaleTargetRef: record({}),
    metrics: listOf(record({})),
  },
  ({ minReplicas, maxReplicas }) =>
    typeof minReplicas === 'number' && typeof maxReplicas === 'number' && maxReplicas < minReplicas
      ? fault('it must not be below minReplicas', 'maxReplicas')
      : VALID,
);

const limitRangeItem = record({
  default: signedQuantities,
  defaultRequest: signedQuantities,
  min: signedQuantities,
  max: signedQuantities,
});

/** Zero stands for the Service's own port. */
const targetPort: Shape = (value) => (value === 0 ? VALID : portOrName(value));

const SPECS: Readonly<Record<string, Shape>> = {
  Pod: podSpec,
  Deployment: record({ ...replicated, strategy: deploymentStrategy }),
  ReplicaSet: record(replicated),
  ReplicationController: record({ ...replicated, selector: labels }),
  StatefulSet: record({
    ...replicated,
    updateStrategy: record({ type: updateType }),
    volumeClaimTemplates: listOf(record({ spec: claimSpec })),
  }),
  DaemonSet: record({ ...controller, updateStrategy: daemonSetStrategy }),
  Job: jobSpec,
  CronJob: record({ jobTemplate: record({ spec: jobSpec }) }),
  Service: record({
    selector: labels,
    ports: listOf(record({ port: portNumber, targetPort })),
  }),
  PodDisruptionBudget: budgetSpec,
  HorizontalPodAutoscaler: autoscalerSpec,
  PersistentVolumeClaim: claimSpec,
  ResourceQuota: record({ hard: quantities }),
  LimitRange: record({ limits: listOf(limitRangeItem) }),
};

const anyObject = record({ metadata: record({ labels }) });
const SHAPES = new Map(
  Object.entries(SPECS).map(([type, spec]) => [type, record({ metadata, spec })]),
);
