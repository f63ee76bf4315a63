import { posix } from 'node:path';
import { concatenated } from '../base/collections.ts';
import type { Field } from '../base/field.ts';
import { isPlaceholder } from '../base/placeholder.ts';
import type { Container } from '../kube/pods/container.ts';
import type { Pod } from '../kube/pods/pod.ts';
import { Environment, isDevelopmentMode } from './environment.ts';
import { type Files, pathBelow, pathIn, resolvePath } from './files.ts';
import { type Argument, type Image, signalName } from './image.ts';
import { isKnown, textOfField, UNKNOWN, withRedactionsUnknown, type Word } from './text.ts';

/** Returns the `data` of a ConfigMap in the pod's namespace, if the unit has it. */
export type ConfigMapFinder = (name: string) => Field | undefined;

/** Returns the image as a container runs it, with the pod's command, variables, user and mounts. */
export function overlay(
  image: Image,
  container: Container,
  pod: Pod,
  findConfigMap: ConfigMapFinder,
): Image {
  const { field } = container;
  const variables = variablesOf(field, findConfigMap);
  const defaults = variables.isOpen
    ? withoutDevelopmentModes(image.environment)
    : image.environment;
  const environment = defaults.with(variables.entries());
  const command = argumentsIn(field.get('command'), variables);
  const args = argumentsIn(field.get('args'), variables);
  const ownUser = field.get('securityContext', 'runAsUser');
  const user = ownUser.isSet ? ownUser : pod.spec.get('securityContext', 'runAsUser');
  const signal = field.get('lifecycle', 'stopSignal');
  return {
    ...image,
    environment: variables.isOpen ? environment.opened() : environment,
    replaceable: variables.isOpen
      ? nonPathVariablesOf(image).filter((name) => !variables.get(name))
      : [],
    configMapNamed: findConfigMap,
    entrypoint: command ?? image.entrypoint,
    command: args ?? (command ? [] : image.command),
    folder: resolvePath('/', field.get('workingDir').text() || image.folder),
    user: user.isSet ? ifKnown(wordOf(user)) : image.user,
    stopSignal: signal.isSet
      ? ifKnown({ value: signalName(wordOf(signal).value), at: signal })
      : image.stopSignal,
    files: mountsOf(container, pod).reduce(
      (files, mount) => withMount(files, mount, findConfigMap),
      image.files,
    ),
  };
}

/** Makes values such as `development` unknown, since an unread Secret is likely to replace them. */
function withoutDevelopmentModes(environment: Environment): Environment {
  const modes = environment.entries().filter(([, { value }]) => isDevelopmentMode(value));
  return environment.withUnknown(modes.map(([name]) => name));
}

/** Returns the variables that are not paths. Nobody replaces a path to the image's own files. */
function nonPathVariablesOf({ environment }: Image): string[] {
  return environment.entries().flatMap(([name, { value }]) => (value.includes('/') ? [] : name));
}

function ifKnown(word: Word): Word | undefined {
  return isKnown(word.value) ? word : undefined;
}

function wordOf(field: Field): Word {
  const { value } = field;
  const isLiteral =
    typeof value === 'number' || (typeof value === 'string' && !isPlaceholder(value));
  return { value: isLiteral ? String(value) : UNKNOWN, at: field };
}

/** Returns the variables that the pod itself sets: `envFrom` first, and then `env`. */
function variablesOf(container: Field, findConfigMap: ConfigMapFinder): Environment {
  const dataOf = (reference: Field) => findConfigMap(reference.get('name').text() ?? '');
  let environment = new Environment();
  for (const source of container.get('envFrom').items()) {
    const entries = dataOf(source.get('configMapRef'))?.entries();
    const prefix = source.get('prefix').text() ?? '';
    environment = entries
      ? environment.with(entries.map(([name, value]) => [`${prefix}${name}`, wordOf(value)]))
      : environment.opened();
  }
  for (const item of container.get('env').items()) {
    const reference = item.get('valueFrom', 'configMapKeyRef');
    const referred = dataOf(reference)?.get(reference.get('key').text() ?? '');
    const value = item.get('valueFrom').isSet
      ? ((referred && wordOf(referred).value) ?? UNKNOWN)
      : valueOf(item.get('value'), environment);
    environment = environment.with([[item.get('name').text() ?? '', { value, at: item }]]);
  }
  const isTemplated = ['env', 'envFrom'].some(
    (key) => typeof container.get(key).value === 'string',
  );
  return isTemplated ? environment.opened() : environment;
}

function valueOf(field: Field, earlier: Environment): string {
  const written = field.text();
  if (written === undefined) return field.isSet ? wordOf(field).value : '';
  const value = withReferences(withRedactionsUnknown(written), earlier);
  return isPlaceholder(value) ? UNKNOWN : value;
}

/** Fills in $(NAME) as Kubernetes does: from the pod's variables only, leaving unknown names. */
function withReferences(written: string, variables: Environment): string {
  if (!written.includes('$')) return written;
  const filled = written.replaceAll(/\$\$|\$\(([\w.-]+)\)/g, (whole, name?: string) =>
    name === undefined ? '$' : (variables.get(name)?.value ?? (variables.isOpen ? UNKNOWN : whole)),
  );
  // A variable that doubles the one before it would otherwise fill the memory.
  return filled.length > written.length + 65_536 ? UNKNOWN : filled;
}

function argumentsIn(list: Field, variables: Environment): Argument[] | undefined {
  if (typeof list.value === 'string') return [{ value: UNKNOWN, at: list }];
  const items = list.items().map((item) => ({
    value: withReferences(withRedactionsUnknown(item.text() ?? wordOf(item).value), variables),
    at: item,
    text: textOfField(item),
  }));
  return items.length > 0 ? items : undefined;
}

export interface Mount {
  readonly path: string;
  readonly field: Field;
  readonly volume: Field | undefined;
}

/** Returns a container's volume mounts, outer ones first. */
export function mountsOf({ field }: Container, { spec }: Pod): Mount[] {
  const volumes = spec.get('volumes').items();
  const mounts = field
    .get('volumeMounts')
    .items()
    .map((mount) => ({
      path: resolvePath('/', mount.get('mountPath').text() ?? UNKNOWN),
      field: mount,
      volume: volumes.find((volume) => volume.valueAt('name') === mount.valueAt('name')),
    }));
  return mounts.length > 1 ? mounts.toSorted((a, b) => a.path.length - b.path.length) : mounts;
}

function withMount(
  files: Files,
  { path, field, volume }: Mount,
  findConfigMap: ConfigMapFinder,
): Files {
  if (field.get('subPathExpr').isSet) return files.put(path, 'opaque');
  const projected = volume?.get('projected', 'sources').items() ?? [];
  const contents = (projected.length > 0 ? projected : [volume]).map(
    (each) => each && contentsOf(each.get('configMap'), findConfigMap),
  );
  const written = field.get('subPath').text();
  const subPath = written ? posix.join('/', written) : '/';
  const entries = concatenated(contents.map((each) => each ?? [])).flatMap(([name, entry]) => {
    const rest = pathBelow(resolvePath('/', `/${name}`), subPath);
    return rest === undefined ? [] : { file: rest === '' ? path : pathIn(path, rest), entry };
  });
  const isWhole = entries.length > 0 && !contents.includes(undefined);
  return entries.reduce(
    (all, { file, entry }) =>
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
