import type { Field } from '../../base/field.ts';
import type { Labels } from '../objects/labels.ts';
import { type Container, readContainer } from './container.ts';
import { DEFAULT_GRACE_SECONDS } from './termination.ts';

/** A pod, or the template of a workload's pods. */
export interface Pod {
  /** The mapping that holds its `metadata` and `spec`. */
  readonly field: Field;
  readonly spec: Field;
  readonly namespace: string;
  /** The pod's labels, including those that its controller adds. */
  readonly labels: Labels;
  /** The containers that run for the pod's whole life: main containers, then sidecars. */
  readonly containers: readonly Container[];
  /** Ordinary init containers and sidecars, in the order in which they start. */
  readonly initContainers: readonly Container[];
  readonly graceSeconds: number | undefined;
}

export function readPod(field: Field, namespace: string, labels: Labels): Pod {
  const spec = field.get('spec');
  const initContainers = spec
    .get('initContainers')
    .items()
    .map((item) =>
      readContainer(item, item.get('restartPolicy').value === 'Always' ? 'sidecar' : 'init'),
    );
  const main = spec
    .get('containers')
    .items()
    .map((item) => readContainer(item, 'main'));
  return {
    field,
    spec,
    namespace,
    labels,
    containers: main.concat(initContainers.filter(({ role }) => role === 'sidecar')),
    initContainers,
    graceSeconds: spec.get('terminationGracePeriodSeconds').count(DEFAULT_GRACE_SECONDS),
  };
}

export interface HostPort {
  readonly field: Field;
  readonly port: number;
  readonly protocol: string;
  readonly address: string;
}

export const ANY_ADDRESS = '0.0.0.0';

export function hostPortsOf(pod: Pod): HostPort[] {
  const sharesHostNetwork = pod.spec.get('hostNetwork').value === true;
  const taken: HostPort[] = [];
  for (const { ports } of pod.containers) {
    for (const { field: declared, protocol } of ports) {
      const written = declared.get('hostPort');
      const field = sharesHostNetwork && !written.count() ? declared.get('containerPort') : written;
      const port = field.count();
      const address = declared.get('hostIP').text() || ANY_ADDRESS;
      if (port) taken.push({ field, port, protocol, address });
    }
  }
  return taken;
}

/** Returns the `claimName` of each PersistentVolumeClaim that the pod mounts. */
export function claimsOf(pod: Pod): Field[] {
  return pod.spec
    .get('volumes')
    .items()
    .map((volume) => volume.get('persistentVolumeClaim', 'claimName'))
    .filter(({ isSet }) => isSet);
}

/** Whether the containers share a PID namespace, so that their first process is not PID 1. */
export function sharesProcesses({ spec }: Pod): boolean {
  return ['shareProcessNamespace', 'hostPID'].some((key) => spec.get(key).value === true);
}
