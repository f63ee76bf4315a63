import { imageNamed } from '../../container/bases.ts';
import { overlay } from '../../container/overlay.ts';
import { isKnown } from '../../container/text.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';

/** Libraries detect Kubernetes by these variables. They point at a port where nothing listens. */
const IN_KUBERNETES = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '1' };

/** What the manifest gives a container, as far as it can be known without a cluster. */
export function launchSettingsOf(container: Container, { pod, findConfigMap }: DrilledWorkload) {
  const empty = imageNamed({ value: 'scratch', at: container.field }, []);
  const {
    environment,
    entrypoint = [],
    command = [],
  } = pod ? overlay(empty, container, pod, findConfigMap) : empty;
  const entries = environment.entries().map(([name, { value }]) => [name, value] as const);
  return {
    variables: {
      ...IN_KUBERNETES,
      ...Object.fromEntries(entries.filter(([, value]) => isKnown(value))),
    },
    /** The variables that come from a Secret, the pod's fields or a ConfigMap not in the input. */
    unknown: entries.filter(([, value]) => !isKnown(value)).map(([name]) => name),
    command: entrypoint.map(({ value }) => value),
    args: command.map(({ value }) => value),
  };
}

/** The user and group that the manifest runs a container as. */
export function userOf(
  { field }: Container,
  { pod }: DrilledWorkload,
): { uid: number; gid: number } | undefined {
  const setting = (key: string) =>
    field.get('securityContext', key).count() ?? pod?.spec.get('securityContext', key).count();
  const uid = setting('runAsUser');
  return uid === undefined ? undefined : { uid, gid: setting('runAsGroup') ?? uid };
}

export function hasReadOnlyRoot({ field }: Container): boolean {
  return field.get('securityContext', 'readOnlyRootFilesystem').value === true;
}

/** Returns the manifest's variables that have no value: by name, or by the source that has their names. */
export function unsuppliedOf(
  container: Container,
  workload: DrilledWorkload,
  supplied: Readonly<Record<string, string | undefined>>,
): string[] {
  const sources = container.field
    .get('envFrom')
    .items()
    .flatMap((source) => {
      const [secret, map] = ['secretRef', 'configMapRef'].map((key) =>
        source.get(key, 'name').text(),
      );
      if (secret !== undefined) return `the variables of Secret ${secret}`;
      return map === undefined || workload.findConfigMap(map)
        ? []
        : `the variables of ConfigMap ${map}`;
    });
  const { unknown } = launchSettingsOf(container, workload);
  return [...unknown.filter((name) => supplied[name] === undefined), ...sources];
}
