import { unique } from '../../base/collections.ts';
import { EmbeddedFile } from '../../base/embedded.ts';
import { childOf, Field, isMapping, type Key, type Mapping } from '../../base/field.ts';
import { placeholderIn } from '../../base/placeholder.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { EmbeddedOrigin } from '../../yaml/embedded-origin.ts';
import { parseSingleDocument, splitDocuments } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { OverlayOrigin } from '../kustomize/overlay-origin.ts';
import type { Following } from './artifact.ts';
import { isEncrypted, storedDataOf } from './stored-data.ts';
import { keysOfTargetPath, setAt, valueForTargetPath } from './target-path.ts';

export interface ReleaseValues {
  /** The later of two layers wins. */
  readonly layers: readonly Field[];
  readonly unknown: readonly string[];
}

/** A chart may take such a value for a number or a switch. Within longer text, a variable can only be text. */
const WHOLE_VARIABLE = /^\$\{\w+(:?[-=][^}]*)?\}$/;

/**
 * Collects `valuesFrom` and `values` as helm-controller does.
 * @throws InputError
 */
export function valuesOf({ object, around, context }: Following): ReleaseValues {
  const spec = object.field.get('spec');
  const inline = spec.get('values');
  const layers: Field[] = [];
  const unknown: string[] = [];
  const targets: { keys: Key[]; field: Field }[] = [];
  // The controller's merge shares maps with the inline values, so a targetPath can change those too.
  const inlineValues = copyOf(inline);
  let values: Mapping = {};

  for (const reference of spec.get('valuesFrom').items()) {
    const { title, entries } = storedDataOf(reference, object.namespace, around);
    const entry = entries?.get(reference.get('valuesKey').text() || 'values.yaml');
    if (entries && !entry && reference.get('optional').value === true) continue;
    const targetPath = reference.get('targetPath').text();
    const keys = targetPath ? keysOfTargetPath(targetPath) : [];
    if (entry?.text === undefined || !keys) {
      unknown.push(title);
    } else if (keys.length > 0) {
      values = merged(values, inlineValues);
      setAt(values, keys, valueForTargetPath(entry.text, reference.get('literal').value === true));
      targets.push({ keys, field: entry.field });
    } else {
      const layer = parsed(entry.field, entry.text, title, context);
      layers.push(layer);
      values = merged(values, copyOf(layer));
    }
  }
  if (inline.isSet) layers.push(inline);
  values = merged(values, inlineValues);
  layers.push(...targets.map(({ keys, field }) => layerOfTarget(values, keys, field)));

  for (const field of new Field(values, inline.origin).descendants()) {
    const text = field.text() ?? '';
    if (isEncrypted(text)) unknown.push('encrypted values');
    else if (WHOLE_VARIABLE.test(text)) unknown.push(placeholderIn(text) ?? '');
  }
  return { layers, unknown: unique(unknown) };
}

function parsed(holder: Field, text: string, title: string, context: LoadContext): Field {
  const generatorFiles =
    holder.origin instanceof OverlayOrigin
      ? holder.origin.generatorFilesFor(String(holder.key))
      : [];
  const original = generatorFiles
    .map((path) => ignoringBadInput(() => context.readConfined(path)))
    .find((file) => file?.text === text);
  const embedded = new EmbeddedFile(
    title,
    new Field(text, holder.origin, holder.parent, holder.key),
  );
  const root = ignoringBadInput(() => parseSingleDocument(original ?? embedded));
  if (!root || (root.isSet && !isMapping(root.value)))
    throw new InputError(
      `Flux cannot read the values in ${title}: ${holder.key} is not a mapping in YAML.`,
      locationOf(holder.locate()),
    );
  if (original) return root;
  // What a Secret holds in base64 cannot be edited as text.
  const [document] = holder.value === text ? splitDocuments(embedded) : [];
  if (document) return new Field(root.value, new EmbeddedOrigin(embedded, document));
  return new Field(root.value, { locate: (path) => embedded.outerPlace(root.origin.locate(path)) });
}

/** Returns the outcome at one targetPath. A layer replaces a list whole, so it holds all of any list on the way. */
function layerOfTarget(values: Mapping, keys: readonly Key[], field: Field): Field {
  const index = keys.findIndex((key) => typeof key === 'number');
  const names = index === -1 ? keys : keys.slice(0, index);
  const value = names.reduce<unknown>(childOf, values);
  const layer = {};
  if (value !== undefined) setAt(layer, names, value);
  return new Field(layer, { locate: () => field.locate() });
}

function copyOf({ value }: Field): Mapping {
  return isMapping(value) ? structuredClone(value) : {};
}

function merged(earlier: Mapping, later: Mapping): Mapping {
  const entries = Object.entries(later).map(([key, value]) => {
    const before = childOf(earlier, key);
    return [key, isMapping(before) && isMapping(value) ? merged(before, value) : value] as const;
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}
