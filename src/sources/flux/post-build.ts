import { unique } from '../../base/collections.ts';
import { Field, type Key } from '../../base/field.ts';
import { SourceFile } from '../../base/source-file.ts';
import type { Unit, VariableUse } from '../../inventory/unit.ts';
import { type KubeObject, readObject } from '../../kube/objects/object.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { Surroundings } from '../source.ts';
import { envsubst, type Lookup, type Replacement } from './envsubst.ts';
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
  /** The fields that give the variables, except those of a Secret. */
  readonly fields: ReadonlyMap<string, Field>;
  /** The Kustomization's own `substitute`, which may be absent. */
  readonly own: Field;
}

/** How a mapping or a list was written before its variables were filled in. */
export interface Substitution {
  readonly written: unknown;
  readonly variables: Variables;
  /** The uses of variables in its whole unit. */
  readonly uses: readonly VariableUse[];
}

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
/** Matches the strings that go-yaml does not write as plain scalars. */
const NEEDS_QUOTES = /^[\s#,[\]{}&*!|>'"%@`]|^[-?:](\s|$)|^---|^\.\.\.|:(\s|$)|\s#|\s$|[\n\t]/;

const doubts = new WeakMap<KubeObject, readonly string[]>();

const substitutions = new WeakMap<object, Substitution>();

/** Returns `undefined` for a value in which nothing was replaced. */
export function substitutionOf(value: unknown): Substitution | undefined {
  return typeof value === 'object' && value !== null ? substitutions.get(value) : undefined;
}

export function lookupIn({ byName, isOpen }: Variables): Lookup {
  return (name) => (byName.has(name) || isOpen ? byName.get(name)?.value : '');
}

/** Returns the absent ConfigMaps and Secrets that may replace a variable which this object uses. */
export function doubtsAbout(object: KubeObject): readonly string[] {
  return doubts.get(object) ?? [];
}

export function variablesOf({ field, namespace }: KubeObject, around: Surroundings): Variables {
  const postBuild = field.get('spec', 'postBuild');
  const own = postBuild.get('substitute');
  const byName = new Map<string, Variable>();
  const fields = new Map<string, Field>();
  const absent: string[] = [];
  const offer = (name: string, text: string | undefined, at: Field | undefined) => {
    if (byName.has(name)) return;
    byName.set(name, { value: text?.replaceAll('\n', ''), unless: [...absent] });
    if (at) fields.set(name, at);
  };
  for (const [name, value] of own.entries()) offer(name, scalarTextOf(value), value);
  for (const reference of postBuild.get('substituteFrom').items().toReversed()) {
    const { title, entries } = storedDataOf(reference, namespace, around);
    const isSecret = reference.valueAt('kind') === 'Secret';
    if (!entries) absent.push(title);
    for (const [name, entry] of entries ?? [])
      offer(name, entry.text, isSecret ? undefined : entry.field);
  }
  return { byName, isOpen: absent.length > 0, fields, own };
}

/** Fills in the variables of a unit. Flux leaves everything as it is if there are none. */
export function substituted(unit: Unit, variables: Variables, namespace: string): Unit {
  if (variables.byName.size === 0 && !variables.isOpen) return unit;
  const variableUses: VariableUse[] = [];
  const objects = unit.objects.map((object) =>
    substitutedObject(object, variables, variableUses, namespace),
  );
  const unknownValues = unique([...(unit.unknownValues ?? []), ...objects.flatMap(doubtsAbout)]);
  return { ...unit, objects, variableUses, ...(unknownValues.length > 0 && { unknownValues }) };
}

/** @param uses It receives those of this object. */
function substitutedObject(
  object: KubeObject,
  variables: Variables,
  uses: VariableUse[],
  namespace: string,
): KubeObject {
  const { field } = object;
  if (
    ['labels', 'annotations'].some((key) => field.valueAt('metadata', key, SWITCH) === 'disabled')
  )
    return object;
  const unless = new Set<string>();
  const valueOf = lookupIn(variables);
  const lookup: Lookup = (name) => {
    for (const title of variables.byName.get(name)?.unless ?? []) unless.add(title);
    return valueOf(name);
  };
  let replacements = 0;
  const filled = (written: unknown, key?: Key): unknown => {
    if (typeof written === 'string')
      return written.includes('$')
        ? reparsed(written, lookup, ({ name, text }) => {
            replacements++;
            if (name !== undefined) uses.push({ name, text, object, key });
          })
        : written;
    if (typeof written !== 'object' || written === null) return written;
    const earlier = replacements;
    const value = Array.isArray(written)
      ? written.map((item) => filled(item, key))
      : Object.fromEntries(
          Object.entries(written).map(([name, child]) => [
            envsubst(name, lookup).text,
            filled(child, name),
          ]),
        );
    if (replacements > earlier) substitutions.set(value, { written, variables, uses });
    return value;
  };
  const changed = readObject(
    new Field(filled(field.value), field.origin, field.parent, field.key),
    object,
    namespace,
  );
  if (unless.size > 0) doubts.set(changed, [...unless]);
  return changed;
}

/**
 * Flux writes the object as YAML anew, substitutes in that text and parses it again. The user's own
 * quotes are gone by then, so `"${N}"` can become a number, a list or null.
 */
function reparsed(
  written: string,
  lookup: Lookup,
  onReplacement: (made: Replacement) => void,
): unknown {
  const { text, isKnown } = envsubst(written, lookup, onReplacement);
  if (!isKnown || text === written || NEEDS_QUOTES.test(written)) return text;
  const root = ignoringBadInput(() => parseSingleDocument(new SourceFile('', `value: ${text}\n`)));
  return root ? (root.valueAt('value') ?? null) : text;
}
