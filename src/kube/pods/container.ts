import { type Change, push, set } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import { type Probe, readProbe } from './probe.ts';
import { type PreStop, readPreStop } from './termination.ts';

export interface ContainerPort {
  readonly field: Field;
  readonly name: string | undefined;
  readonly number: number | undefined;
  readonly protocol: string;
}

export interface Container {
  readonly field: Field;
  readonly name: string;
  readonly image: string;
  /** A sidecar is an init container with `restartPolicy: Always`. */
  readonly role: 'main' | 'sidecar' | 'init';
  readonly ports: readonly ContainerPort[];
  readonly liveness: Probe | undefined;
  readonly readiness: Probe | undefined;
  readonly startup: Probe | undefined;
  readonly preStop: PreStop | undefined;
}

export function readContainer(field: Field, role: Container['role']): Container {
  const ports = field
    .get('ports')
    .items()
    .map((port) => ({
      field: port,
      name: port.get('name').text(),
      number: port.get('containerPort').count(),
      protocol: port.get('protocol').text() ?? 'TCP',
    }));
  const portOf = (port: Field) =>
    port.count() ?? ports.find(({ name }) => name !== undefined && name === port.value)?.number;
  return {
    field,
    name: field.get('name').text() ?? '',
    image: field.get('image').text() ?? '',
    role,
    ports,
    liveness: readProbe(field.get('livenessProbe'), portOf),
    readiness: readProbe(field.get('readinessProbe'), portOf),
    startup: readProbe(field.get('startupProbe'), portOf),
    preStop: readPreStop(field.get('lifecycle', 'preStop')),
  };
}

export function probesOf({ liveness, readiness, startup }: Container): Probe[] {
  return [liveness, readiness, startup].filter((probe) => probe !== undefined);
}

/** Whether a port or probe shows that it listens there. Both are optional: false is no proof. */
export function showsPort(container: Container, port: number | string): boolean {
  return (
    container.ports.some(({ name, number }) => name === port || number === port) ||
    probesOf(container).some(({ handler }) => handler?.type !== 'exec' && handler?.port === port)
  );
}

/** Returns the words of the command and arguments, then each literal variable as `NAME=value`. */
export function commandAndEnvOf({ field }: Container): string[] {
  const variables = field
    .get('env')
    .items()
    .map((item) => `${item.get('name').text() ?? ''}=${item.get('value').text() ?? ''}`);
  return [...field.get('command').texts(), ...field.get('args').texts(), ...variables];
}

/** Returns the change that adds an environment variable, or replaces its value. */
export function setVariable({ field }: Container, name: string, value: string): Change {
  const variables = field.get('env');
  const known = variables.items().findLast((item) => item.get('name').value === name);
  return known?.get('value').isSet
    ? set(known.get('value'), value)
    : push(variables, { name, value });
}
