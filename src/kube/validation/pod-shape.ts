import { childOf, type Mapping } from '../../base/field.ts';
import { DEFAULT_GRACE_SECONDS } from '../pods/termination.ts';
import { container, initContainer, resources } from './container-shape.ts';
import { PLACEMENT } from './placement-shape.ts';
import {
  allOf,
  fault,
  type Fault,
  flag,
  integer,
  isUnknown,
  itemsOf,
  listOf,
  needs,
  oneOf,
  record,
  text,
  uniqueBy,
  VALID,
} from './shape.ts';
import { count, metadata, positive } from './value-shapes.ts';

const volume = record({ persistentVolumeClaim: record({ claimName: text() }, needs('claimName')) });

const FIELDS = {
  ...PLACEMENT,
  containers: allOf(listOf(container), uniqueBy('name')),
  initContainers: allOf(listOf(initContainer), uniqueBy('name')),
  resources,
  restartPolicy: oneOf('Always', 'OnFailure', 'Never'),
  activeDeadlineSeconds: positive,
  terminationGracePeriodSeconds: integer(-Infinity, Infinity),
  hostNetwork: flag,
  shareProcessNamespace: flag,
  securityContext: record({ runAsUser: count, runAsGroup: count, runAsNonRoot: flag }),
  volumes: allOf(listOf(volume), uniqueBy('name')),
};

function containerFaults(spec: Mapping): readonly Fault[] {
  const grace = spec['terminationGracePeriodSeconds'] ?? DEFAULT_GRACE_SECONDS;
  let faults = VALID;
  for (const key of ['containers', 'initContainers']) {
    for (const [index, item] of itemsOf(spec[key]).entries()) {
      const found =
        sleepPastGrace(item, grace) ??
        (key === 'containers' ? hostPortMismatch(item, spec) : nameTaken(item, spec));
      if (found) faults = [...faults, ...fault(found.reason, key, index, ...found.path)];
    }
  }
  return faults;
}

const SLEEP = ['lifecycle', 'preStop', 'sleep', 'seconds'];

function sleepPastGrace(item: unknown, grace: unknown): Fault | undefined {
  const seconds = SLEEP.reduce(childOf, item);
  return typeof seconds === 'number' && typeof grace === 'number' && seconds > grace
    ? { path: SLEEP, reason: `it must not be above the grace period of ${grace} s` }
    : undefined;
}

function hostPortMismatch(item: unknown, { hostNetwork }: Mapping): Fault | undefined {
  if (hostNetwork !== true) return undefined;
  const at = itemsOf(childOf(item, 'ports')).findIndex((port) => {
    const [outer, inner] = [childOf(port, 'hostPort'), childOf(port, 'containerPort')];
    return typeof outer === 'number' && typeof inner === 'number' && outer !== 0 && outer !== inner;
  });
  const reason = 'with hostNetwork it must equal containerPort';
  return at === -1 ? undefined : { path: ['ports', at, 'hostPort'], reason };
}

function nameTaken(item: unknown, { containers }: Mapping): Fault | undefined {
  const name = childOf(item, 'name');
  const isTaken = itemsOf(containers).some((other) => childOf(other, 'name') === name);
  return name && isTaken && !isUnknown(name)
    ? { path: ['name'], reason: 'another container has this name' }
    : undefined;
}

export const podSpec = record(FIELDS, containerFaults);

/** The template of a controller whose pods never end. */
export const replicaTemplate = record({
  metadata,
  spec: record(
    {
      ...FIELDS,
      restartPolicy: oneOf('Always'),
      activeDeadlineSeconds: () => fault('only a Job or a bare pod may have a deadline'),
    },
    containerFaults,
  ),
});

export const jobTemplate = record({
  metadata,
  spec: allOf(
    record({ ...FIELDS, restartPolicy: oneOf('OnFailure', 'Never') }, containerFaults),
    record({}, ({ restartPolicy }) =>
      restartPolicy ? VALID : fault('the pods of a Job need restartPolicy: OnFailure or Never'),
    ),
  ),
});
