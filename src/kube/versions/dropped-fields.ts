import { append, getOrCreate } from '../../base/collections.ts';
import {
  childOf,
  Field,
  formatPath,
  isMapping,
  type Key,
  pathStartsWith,
} from '../../base/field.ts';
import { templateOf } from '../kinds/registry.ts';
import { type DroppedField, type KubeObject, typeOf } from '../objects/object.ts';
import { FEATURE_GATES, type FeatureGate, gatesOffIn } from './feature-gates.ts';
import { formatKubeVersion, type KubeVersion } from './version.ts';

interface Pattern {
  readonly gate: FeatureGate;
  /** For each level, the keys to follow. */
  readonly steps: readonly (readonly string[])[];
}

interface Patterns {
  readonly inPodSpec: readonly Pattern[];
  readonly byType: ReadonlyMap<string, readonly Pattern[]>;
}

const EACH_ITEM = '*';
const PATTERNS = new Map<KubeVersion, Patterns>();

/**
 * Returns the object as an API server with default feature gates stores it. An object that loses
 * nothing is returned itself. So is a live one, whose fields show that its cluster keeps them.
 */
export function withoutGatedFields(object: KubeObject, version: KubeVersion): KubeObject {
  if (object.isLive) return object;
  const { inPodSpec, byType } = getOrCreate(PATTERNS, version, () => patternsFor(version));
  const template = templateOf(object);
  const inSpec = byType.get(typeOf(object));
  if (!template && !inSpec) return object;
  const dropped = [...droppedIn(template, inPodSpec), ...droppedIn(object.field, inSpec)];
  if (dropped.length === 0) return object;

  const { origin, parent, key } = object.field;
  const stored = dropped.reduce(
    (value, { gate, field }) =>
      without(value, pathIn(object, field), FEATURE_GATES[gate].dropsEmptyParent),
    object.field.value,
  );
  return { ...object, field: new Field(stored, origin, parent, key), dropped };
}

/** Returns the fields that an object loses to one gate, or only those of them inside `holder`. */
export function droppedBy(gate: FeatureGate, object: KubeObject, holder = object.field): Field[] {
  if (!object.dropped) return [];
  const { path } = holder;
  return object.dropped
    .filter((each) => each.gate === gate)
    .map(({ field }) => field)
    .filter((field) => pathStartsWith(field.path, path));
}

/** Says which field of which object is dropped and what follows, without a full stop. */
export function describeDrop(
  { gate, field }: DroppedField,
  object: KubeObject,
  name: string,
  version: KubeVersion,
): string {
  return `Kubernetes ${formatKubeVersion(version)} drops ${formatPath(pathIn(object, field))} of ${name}, so ${FEATURE_GATES[gate].without}`;
}

function pathIn(object: KubeObject, field: Field): Key[] {
  return field.path.slice(object.field.path.length);
}

function patternsFor(version: KubeVersion): Patterns {
  const inPodSpec: Pattern[] = [];
  const byType = new Map<string, Pattern[]>();
  for (const gate of gatesOffIn(version)) {
    const patternOf = (path: string) => ({
      gate,
      steps: `spec.${path}`.split('.').map((step) => step.split('|')),
    });
    const row = FEATURE_GATES[gate];
    if (row.inPodSpec) inPodSpec.push(patternOf(row.inPodSpec));
    for (const [type, path] of Object.entries(row.inSpecOf ?? {}))
      append(byType, type, patternOf(path));
  }
  return { inPodSpec, byType };
}

function droppedIn(holder: Field | undefined, patterns: readonly Pattern[] = []): DroppedField[] {
  const dropped: DroppedField[] = [];
  if (!holder) return dropped;
  for (const { gate, steps } of patterns)
    for (const path of pathsMatching(holder.value, steps, 0))
      dropped.push({ gate, field: holder.get(...path) });
  return dropped;
}

const NO_PATHS: readonly Key[][] = [];

/** Walks plain values and allocates only on a match, because it runs on every workload. */
function pathsMatching(value: unknown, steps: Pattern['steps'], depth: number): readonly Key[][] {
  if (value === undefined || value === null) return NO_PATHS;
  const keys = steps[depth];
  if (!keys) return [[]];
  const isList = keys[0] === EACH_ITEM && Array.isArray(value);
  let found: Key[][] | undefined;
  for (let at = 0; at < (isList ? value.length : keys.length); at++) {
    const key = isList ? at : (keys[at] ?? '');
    for (const rest of pathsMatching(childOf(value, key), steps, depth + 1))
      (found ??= []).push([key, ...rest]);
  }
  return found ?? NO_PATHS;
}

/** Copies only the values along the path, since YAML aliases may share them with other objects. */
function without(value: unknown, [key, ...rest]: readonly Key[], dropsEmpty = false): unknown {
  if (key === undefined) return undefined;
  const child = without(childOf(value, key), rest, dropsEmpty);
  if (Array.isArray(value)) return value.with(Number(key), child);
  if (!isMapping(value)) return value;
  if (child !== undefined) return { ...value, [key]: child };
  const others = Object.entries(value).filter(([name]) => name !== key);
  const isEmptied = rest.length === 0 && others.every(([, other]) => other === null);
  return dropsEmpty && isEmptied ? undefined : Object.fromEntries(others);
}
