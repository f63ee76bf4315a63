import { childOf, type Field } from '../../base/field.ts';
import { type KubeObject, typeOf } from '../objects/object.ts';
import { LARGEST_INT32, parsePortion } from '../objects/portion.ts';
import { versionMeantBy } from '../versions/api-versions.ts';
import { autoscaler } from './autoscaler-shape.ts';
import { jobTemplate, podSpec, replicaTemplate } from './pod-shape.ts';
import { serviceSpec } from './service-shape.ts';
import {
  fault,
  faultGiven,
  faultsOf,
  flag,
  integer,
  isWritten,
  itemsOf,
  listOf,
  oneOf,
  record,
  type Shape,
  VALID,
} from './shape.ts';
import {
  count,
  labels,
  metadata,
  portion,
  quantities,
  selector,
  signedQuantities,
} from './value-shapes.ts';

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

const controller = { selector, template: replicaTemplate, minReadySeconds: count };
const replicated = { ...controller, replicas: count };

const DEFAULT_PROGRESS_SECONDS = 600;

const deploymentSpec = record(
  { ...replicated, strategy: deploymentStrategy, paused: flag, progressDeadlineSeconds: count },
  ({ minReadySeconds, progressDeadlineSeconds }) => {
    const wait = minReadySeconds ?? 0;
    const deadline = progressDeadlineSeconds ?? DEFAULT_PROGRESS_SECONDS;
    if (typeof wait !== 'number' || typeof deadline !== 'number' || deadline > wait) return VALID;
    return isWritten(progressDeadlineSeconds)
      ? fault(`it must be above minReadySeconds, which is ${wait}`, 'progressDeadlineSeconds')
      : fault(
          `it must be below progressDeadlineSeconds, which is ${deadline} by default`,
          'minReadySeconds',
        );
  },
);

const statefulSetStrategy = record(
  { type: updateType, rollingUpdate: record({ partition: count }) },
  ({ type, rollingUpdate }) =>
    type === 'OnDelete' && isWritten(rollingUpdate)
      ? faultGiven([rollingUpdate], 'it must not be set beside type OnDelete', 'rollingUpdate')
      : VALID,
);

const jobSpec = record({
  template: jobTemplate,
  parallelism: count,
  completions: count,
  backoffLimit: count,
  activeDeadlineSeconds: integer(0, Infinity),
  ttlSecondsAfterFinished: count,
  suspend: flag,
});

const cronJobSpec = record({
  jobTemplate: record({ spec: jobSpec }),
  concurrencyPolicy: oneOf('Allow', 'Forbid', 'Replace'),
  successfulJobsHistoryLimit: count,
  failedJobsHistoryLimit: count,
  suspend: flag,
});

const claimSpec = record(
  {
    accessModes: listOf(
      oneOf('ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'),
    ),
    volumeMode: oneOf('Filesystem', 'Block'),
    selector,
    resources: record({ requests: quantities }),
  },
  ({ accessModes }) => {
    const modes = itemsOf(accessModes);
    return modes.includes('ReadWriteOncePod') && new Set(modes).size > 1
      ? faultGiven(modes, 'ReadWriteOncePod must be the only mode', 'accessModes')
      : VALID;
  },
);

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

const limitRangeItem = record({
  default: signedQuantities,
  defaultRequest: signedQuantities,
  min: signedQuantities,
  max: signedQuantities,
});

const SPECS: Readonly<Record<string, Shape>> = {
  Pod: podSpec,
  Deployment: deploymentSpec,
  ReplicaSet: record(replicated),
  ReplicationController: record({ ...replicated, selector: labels }),
  StatefulSet: record({
    ...replicated,
    podManagementPolicy: oneOf('OrderedReady', 'Parallel'),
    updateStrategy: statefulSetStrategy,
    volumeClaimTemplates: listOf(record({ spec: claimSpec })),
  }),
  DaemonSet: record({ ...controller, updateStrategy: daemonSetStrategy }),
  Job: jobSpec,
  CronJob: cronJobSpec,
  Service: serviceSpec,
  PodDisruptionBudget: budgetSpec,
  PersistentVolumeClaim: claimSpec,
  ResourceQuota: record({ hard: quantities }),
  LimitRange: record({ limits: listOf(limitRangeItem) }),
};

const anyObject = record({ metadata: record({ labels }) });
const SHAPES = new Map(
  Object.entries(SPECS).map(([type, spec]) => [type, record({ metadata, spec })]),
).set('HorizontalPodAutoscaler', autoscaler);
