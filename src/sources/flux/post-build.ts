import { unique } from '../../base/collections.ts';
import { Field, isMapping } from '../../base/field.ts';
import { SourceFile } from '../../base/source-file.ts';
import type { Unit } from '../../inventory/unit.ts';
import { type KubeObject, readObject } from '../../kube/objects/object.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { Surroundings } from '../source.ts';
import { envsubst, type Lookup } from './envsubst.ts';
import { scalarTextOf, storedDataOf } from './stored-data.ts';

interface Variable {
  /** It is undefined if it is encrypted. */
  readonly value: string | undefined;
  /** The absent ConfigMaps and Secrets that come after its own, and so may replace it. */
  readonly unless: readonly string[];
}

export interface Variables {
  readonly byName: ReadonlyMap<string, Variable>;
  /** Whether an absent ConfigMap or Secret may set any other variable. */
  readonly isOpen: boolean;
}

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
/** Matches the strings that go-yaml does not write as plain scalars. */
const NEEDS_QUOTES = /^[\s#,[\]{}&*!|>'"%@`]|^[-?:](\s|$)|^---|^\.\.\.|:(\s|$)|\s#|\s$|[\n\t]/;

const doubts = new WeakMap<KubeObject, readonly string[]>();

/** Returns the absent ConfigMaps and Secrets that may replace a variable which this object uses. */
export function doubtsAbout(object: KubeObject): readonly string[] {
  return doubts.get(object) ?? [];
}

export function variablesOf({ field, namespace }: KubeObject, around: Surroundings): Variables {
  const postBuild = field.get('spec', 'postBuild');
  const stores = postBuild
    .get('substituteFrom')
    .items()
    .map((reference) => storedDataOf(reference, namespace, around));
  const byName = new Map<string, Variable>();
  const absent: string[] = [];
  const offer = (name: string, text: string | undefined) => {
    if (!byName.has(name))
      byName.set(name, { value: text?.replaceAll('\n', ''), unless: [...absent] });
  };
  for (const [name, value] of postBuild.get('substitute').entries())
    offer(name, scalarTextOf(value));
  for (const { title, entries } of stores.toReversed()) {
    if (!entries) absent.push(title);
    for (const [name, { text }] of entries ?? []) offer(name, text);
  }
  return { byName, isOpen: absent.length > 0 };
}

/** Fills in the variables of a unit. Flux leaves everything as it is if there are none. */
export function substituted(unit: Unit, variables: Variables, namespace: string): Unit {
  if (variables.byName.size === 0 && !variables.isOpen) return unit;
  const objects = unit.objects.map((object) => substitutedObject(object, variables, namespace));
  const unknownValues = unique([...(unit.unknownValues ?? []), ...objects.flatMap(doubtsAbout)]);
  return { ...unit, objects, ...(unknownValues.length > 0 && { unknownValues }) };
}

function substitutedObject(
  object: KubeObject,
  { byName, isOpen }: Variables,
  namespace: string,
): KubeObject {
  const { field } = object;
  if (
    ['labels', 'annotations'].some((key) => field.valueAt('metadata', key, SWITCH) === 'disabled')
  )
    return object;
  const unless = new Set<string>();
  const value = substitutedValue(field.value, (name) => {
    const variable = byName.get(name);
    if (!variable) return isOpen ? undefined : '';
    for (const title of variable.unless) unless.add(title);
    return variable.value;
  });
  const changed = readObject(
    new Field(value, field.origin, field.parent, field.key),
    object,
    namespace,
  );
  if (unless.size > 0) doubts.set(changed, [...unless]);
  return changed;
}

function substitutedValue(value: unknown, lookup: Lookup): unknown {
  if (typeof value === 'string') return value.includes('$') ? reparsed(value, lookup) : value;
  if (Array.isArray(value)) return value.map((item) => substitutedValue(item, lookup));
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [
      envsubst(key, lookup).text,
      substitutedValue(child, lookup),
    ]),
  );
}

/**
 * Flux writes the object as YAML anew, substitutes in that text and parses it again. The user's own
 * quotes are gone by then, so `"${N}"` can become a number, a list or null.
 */
function reparsed(written: string, lookup: Lookup): unknown {
  const { text, isKnown } = envsubst(written, lookup);
  if (!isKnown || text === written || NEEDS_QUOTES.test(written)) return text;
  const root = ignoringBadInput(() => parseSingleDocument(new SourceFile('', `value: ${text}\n`)));
  return root ? (root.valueAt('value') ?? null) : text;
}
