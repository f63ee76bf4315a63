import { resolve } from 'node:path';
import { EmbeddedFile } from '../../base/embedded.ts';
import { childOf, type Field, type Key } from '../../base/field.ts';
import { stepsOfPointer } from '../json-pointer.ts';
import type { DocumentReader } from './document-reader.ts';
import type { Kustomization } from './kustomization.ts';

export interface PatchSubject {
  readonly kind: string;
  /** Every name that the object has had on its way up through the layers. */
  readonly names: readonly string[];
  readonly rendered: unknown;
}

const PATCH_KEYS = ['patchesStrategicMerge', 'patches', 'patchesJson6902'];

/** Returns the fields in which one layer writes a path of an object, in the order they apply. */
export function writesOf(
  layer: Kustomization,
  subject: PatchSubject,
  path: readonly Key[],
  read: DocumentReader,
): Field[] {
  const patched = patchesFor(layer, subject, read).flatMap((patch) =>
    Array.isArray(patch.value)
      ? patch.items().flatMap((operation) => writtenBy(operation, subject.rendered, path) ?? [])
      : (counterpart(patch, subject.rendered, path) ?? []),
  );
  return [...patched, ...labelsSetBy(layer, path), ...replicasSetBy(layer, subject, path)];
}

/** Returns the patches of one layer that apply to an object, in the order they do. */
export function patchesFor(
  layer: Kustomization,
  subject: PatchSubject,
  read: DocumentReader,
): Field[] {
  return PATCH_KEYS.flatMap((key) => layer.root.get(key).items()).flatMap((entry) =>
    documentsOf(entry, layer, read).filter((patch) => targets(entry.get('target'), patch, subject)),
  );
}

/** Returns the `target` of each patch of one layer that selects an object. */
export function targetsIn({ root }: Kustomization, subject: PatchSubject): Field[] {
  return PATCH_KEYS.flatMap((key) => root.get(key).items())
    .map((entry) => entry.get('target'))
    .filter((target) => target.isSet && selects(target, subject));
}

function documentsOf(
  entry: Field,
  { folder }: Kustomization,
  read: DocumentReader,
): readonly Field[] {
  const inline = entry.text()?.includes('\n') ? entry : entry.get('patch');
  if (inline.isSet) return read(new EmbeddedFile('patch', inline));
  const path = entry.text() ?? entry.get('path').text();
  return path === undefined ? [] : read(resolve(folder, path));
}

function targets(target: Field, patch: Field, subject: PatchSubject): boolean {
  if (target.isSet) return selects(target, subject);
  const name = patch.get('metadata', 'name').text() ?? '';
  return patch.get('kind').value === subject.kind && subject.names.includes(name);
}

function selects(target: Field, { kind, names, rendered }: PatchSubject): boolean {
  const labels = childOf(childOf(rendered, 'metadata'), 'labels');
  const hasLabels = (target.get('labelSelector').text() ?? '').split(',').every((requirement) => {
    const [, key, value] = /^\s*([\w./-]+)==?([\w.-]*)\s*$/.exec(requirement) ?? [];
    return key === undefined || childOf(labels, key) === value;
  });
  return (
    hasLabels && matchesAny(target.get('kind'), [kind]) && matchesAny(target.get('name'), names)
  );
}

/** A target's fields are regular expressions. We interpret only `.*` and `|`, and never run one. */
function matchesAny(pattern: Field, words: readonly string[]): boolean {
  const choices = pattern
    .text()
    ?.replaceAll(/[()^$]/g, '')
    .split('|') ?? ['.*'];
  return choices.some((choice) => {
    const [first = '', ...rest] = choice.split(/\.[*+]/);
    return words.some((word) =>
      rest.length === 0
        ? word === first
        : word.startsWith(first) && word.endsWith(rest.at(-1) ?? ''),
    );
  });
}

const MERGE_KEYS = ['name', 'containerPort', 'port', 'mountPath', 'topologyKey', 'key'];

/** Finds the base or patch field behind a rendered path. Patches reorder lists, so items go by key. */
export function counterpart(
  source: Field,
  rendered: unknown,
  path: readonly Key[],
): Field | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return source.value === undefined ? undefined : source;
  const value = childOf(rendered, key);
  const mergeKey =
    typeof key === 'number'
      ? MERGE_KEYS.find((each) => childOf(value, each) !== undefined)
      : undefined;
  const sameKey = mergeKey
    ? source.items().filter((item) => item.get(mergeKey).value === childOf(value, mergeKey))
    : [];
  const next = mergeKey
    ? (sameKey.find((item) => item.key === key) ?? sameKey[0])
    : source.get(key);
  return next && counterpart(next, value, rest);
}

function writtenBy(operation: Field, rendered: unknown, path: readonly Key[]): Field | undefined {
  const pointer = stepsOfPointer(operation.get('path').text() ?? '');
  const value = operation.get('value');
  const name = value.valueAt('name');
  // Later steps shift the items of a list, so one that has a name is found by that.
  const addsItem =
    pointer.at(-1) === '-' || (name !== undefined && /^\d+$/.test(pointer.at(-1) ?? ''));
  const leadsThere = pointer.every((part, at) =>
    addsItem && at === pointer.length - 1
      ? typeof path[at] === 'number'
      : part === String(path[at]),
  );
  if (!leadsThere || operation.get('op').value === 'test') return undefined;
  const written = path.slice(0, pointer.length).reduce(childOf, rendered);
  const isAnother = addsItem && name !== childOf(written, 'name');
  return isAnother ? undefined : counterpart(value, written, path.slice(pointer.length));
}

function labelsSetBy({ root }: Kustomization, path: readonly Key[]): Field[] {
  const [holder, key] = path.slice(-2);
  if (key === undefined || !['labels', 'matchLabels', 'selector'].includes(String(holder)))
    return [];
  const reaches = (entry: Field) =>
    path[0] === 'metadata' ||
    entry.get('includeSelectors').value === true ||
    (holder === 'labels' && entry.get('includeTemplates').value === true);
  const pairs = root
    .get('labels')
    .items()
    .filter(reaches)
    .map((entry) => entry.get('pairs'));
  return [root.get('commonLabels'), ...pairs]
    .map((labels) => labels.get(key))
    .filter(({ isSet }) => isSet);
}

function replicasSetBy(
  { root }: Kustomization,
  { names }: PatchSubject,
  path: readonly Key[],
): Field[] {
  if (path.join('.') !== 'spec.replicas') return [];
  return root
    .get('replicas')
    .items()
    .filter((entry) => names.includes(entry.get('name').text() ?? ''))
    .map((entry) => entry.get('count'));
}
