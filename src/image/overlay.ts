import { posix } from 'node:path';
import type { Container } from '../kube/container.ts';
import type { Pod } from '../kube/pod.ts';
import type { Field } from '../source/field.ts';
import { isPlaceholder } from '../source/placeholder.ts';
import type { Environment } from './environment.ts';
import { type Files, resolvePath, restOf } from './files.ts';
import { type Argument, type Image, signalName } from './image.ts';
import { textOfField, UNKNOWN, type Word } from './text.ts';

/** The `data` of a ConfigMap in the pod's namespace, if the unit has it. */
export type ConfigMapFinder = (name: string) => Field | undefined;

/** The image as one container runs it: with the command, variables, user and mounts that its pod gives it. */
export function overlay(
  image: Image,
  container: Container,
  pod: Pod,
  findConfigMap: ConfigMapFinder,
): Image {
  const { field } = container;
  const environment = withVariables(image.environment, field, findConfigMap);
  const [command, args] = ['command', 'args'].map((key) =>
    argumentsIn(field.get(key), environment),
  );
  const user = [field, pod.spec]
    .map((each) => each.get('securityContext', 'runAsUser'))
    .find(({ isSet }) => isSet);
  const signal = field.get('lifecycle', 'stopSignal');
  return {
    ...image,
    environment,
    entrypoint: command ?? image.entrypoint,
    command: args ?? (command ? [] : image.command),
    folder: resolvePath('/', field.get('workingDir').text() ?? image.folder),
    user: user ? wordOf(user) : image.user,
    stopSignal: signal.isSet
      ? { value: signalName(signal.text() ?? ''), at: signal }
      : image.stopSignal,
    files: mountsOf(container, pod).reduce(
      (files, mount) => withMount(files, mount, findConfigMap),
      image.files,
    ),
  };
}

function wordOf(field: Field): Word {
  const { value } = field;
  const isLiteral =
    typeof value === 'number' || (typeof value === 'string' && !isPlaceholder(value));
  return { value: isLiteral ? String(value) : UNKNOWN, at: field };
}

function withVariables(
  inherited: Environment,
  container: Field,
  findConfigMap: ConfigMapFinder,
): Environment {
  const dataOf = (reference: Field) => findConfigMap(reference.get('name').text() ?? '');
  const imported = container
    .get('envFrom')
    .items()
    .reduce((environment, source) => {
      const entries = dataOf(source.get('configMapRef'))?.entries();
      const prefix = source.get('prefix').text() ?? '';
      return entries
        ? environment.with(entries.map(([name, value]) => [`${prefix}${name}`, wordOf(value)]))
        : environment.opened();
    }, inherited);
  const variables = container
    .get('env')
    .items()
    .map((item) => {
      const reference = item.get('valueFrom', 'configMapKeyRef');
      const source = item.get('valueFrom').isSet
        ? dataOf(reference)?.get(reference.get('key').text() ?? '')
        : item.get('value');
      const isEmpty = !item.get('valueFrom').isSet && !source?.isSet;
      return [
        item.get('name').text() ?? '',
        { value: isEmpty ? '' : source ? wordOf(source).value : UNKNOWN, at: item },
      ] as const;
    });
  return imported.with(variables);
}

/** Kubernetes fills in $(NAME) from the container's variables, and leaves one that it does not know. */
function argumentsIn(list: Field, environment: Environment): Argument[] | undefined {
  if (list.text() !== undefined) return [{ value: UNKNOWN, at: list }];
  const items = list.items().map((item) => {
    const written = item.text() ?? wordOf(item).value;
    const value = written.replaceAll(/\$\$|\$\((\w+)\)/g, (whole, name?: string) =>
      name === undefined ? '$' : (environment.get(name)?.value ?? whole),
    );
    return { value, at: item, text: textOfField(item) };
  });
  return items.length > 0 ? items : undefined;
}

export interface Mount {
  readonly path: string;
  readonly field: Field;
  readonly volume: Field | undefined;
}

/** Outer ones first. */
export function mountsOf({ field }: Container, { spec }: Pod): Mount[] {
  const volumes = spec.get('volumes').items();
  return field
    .get('volumeMounts')
    .items()
    .map((mount) => ({
      path: resolvePath('/', mount.get('mountPath').text() ?? UNKNOWN),
      field: mount,
      volume: volumes.find((volume) => volume.get('name').value === mount.get('name').value),
    }))
    .toSorted((a, b) => a.path.length - b.path.length);
}

function withMount(
  files: Files,
  { path, field, volume }: Mount,
  findConfigMap: ConfigMapFinder,
): Files {
  const projected = volume?.get('projected', 'sources').items() ?? [];
  const sources = (projected.length > 0 ? projected : [volume]).map((each) =>
    each?.get('configMap'),
  );
  const contents = sources.map((source) => source && contentsOf(source, findConfigMap));
  const subPath = posix.join('/', field.get('subPath').text() ?? '');
  const entries = contents
    .flatMap((each) => each ?? [])
    .flatMap(([name, entry]) => {
      const rest = restOf(posix.join('/', name), subPath);
      return rest === undefined ? [] : [[posix.join(path, rest), entry] as const];
    });
  const isWhole = entries.length > 0 && !contents.includes(undefined);
  return entries.reduce(
    (all, [file, entry]) =>
      all.put(file, entry.text() === undefined ? 'opaque' : textOfField(entry)),
    files.put(path, isWhole ? 'absent' : 'opaque'),
  );
}

function contentsOf(source: Field, findConfigMap: ConfigMapFinder): [string, Field][] | undefined {
  const data = findConfigMap(source.get('name').text() ?? '');
  const items = source.get('items').items();
  if (!data || items.length === 0) return data?.entries();
  return items.map((item) => [
    item.get('path').text() ?? '',
    data.get(item.get('key').text() ?? ''),
  ]);
}
