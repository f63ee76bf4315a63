import { dirname } from 'node:path';
import { type Field, isMapping, type Mapping } from '../../base/field.ts';
import { locationOf } from '../../base/source-file.ts';
import { Document } from '../../yaml/document.ts';
import { parseAsHelmfile, parseOutput, partsOf } from './documents.ts';
import { type Inputs, isRemote } from './inputs.ts';
import { NEEDS_NETWORK, NEEDS_PROGRAM, Obstacle } from './obstacle.ts';
import { evaluate } from './templates.ts';

/** The values that a state's templates and conditions read. They are not passed to any chart. */
export interface Environment {
  readonly name: string;
  readonly kubeContext: string;
  readonly defaults: Mapping;
  readonly values: Mapping;
}

export function valuesOf({ defaults, values }: Environment): Mapping {
  return merged(defaults, values);
}

export function templateDataOf(environment: Environment): Mapping {
  const values = valuesOf(environment);
  return {
    Environment: {
      Name: environment.name,
      KubeContext: environment.kubeContext,
      Values: environment.values,
      Defaults: environment.defaults,
    },
    Namespace: '',
    Values: values,
    StateValues: values,
  };
}

/** Follows helmfile's `maputil.MergeMaps`: null removes nothing, and a list with a null is merged by index. */
export function merged(base: Mapping, over: Mapping): Mapping {
  const entries = Object.entries(over).map(([key, value]) => [
    key,
    mergedValue(Object.hasOwn(base, key) ? base[key] : null, value),
  ]);
  return { ...base, ...Object.fromEntries(entries) };
}

function mergedValue(base: unknown, over: unknown): unknown {
  if (isMapping(base) && isMapping(over)) return merged(base, over);
  if (!Array.isArray(base) || !Array.isArray(over) || !over.includes(null)) return over ?? base;
  const length = Math.max(base.length, over.length);
  return Array.from({ length }, (_, at) => mergedValue(base[at] ?? null, over[at] ?? null));
}

export interface ValuesList {
  readonly entries: readonly Field[];
  readonly folder: string;
  readonly missingFileHandler?: string | undefined;
  /** With `mergeStrategy: fallback`, an earlier entry wins. */
  readonly isFallback?: boolean;
}

/** @throws InputError, Obstacle */
export function loadStateValues(list: ValuesList, around: Environment, inputs: Inputs): Mapping {
  let result: Mapping = {};
  const add = ({ value }: Field) => {
    if (isMapping(value)) result = list.isFallback ? merged(value, result) : merged(result, value);
  };
  for (const entry of list.entries) {
    const pattern = entry.text();
    if (pattern === undefined) add(entry);
    for (const path of pattern === undefined ? [] : filesAt(pattern, entry, list, inputs)) {
      const file = inputs.read(path);
      if (path.endsWith('.hcl')) throw new Obstacle(NEEDS_PROGRAM, 'HCL', { file: file.name });
      if (!path.endsWith('.gotmpl')) {
        add(parseAsHelmfile(partsOf(file)[0] ?? new Document(file, 0, '')));
        continue;
      }
      const values = list.isFallback ? merged(result, around.values) : around.values;
      const data = templateDataOf({ ...around, values });
      const output = evaluate(file.text, data, dirname(path), { file: file.name }, inputs);
      add(parseOutput(output, file, parseAsHelmfile));
    }
  }
  return result;
}

/**
 * Returns the files that an entry names. A file that helmfile would insist on may be made or checked out
 * only where it runs, so its absence leaves values unknown and is no problem.
 * @throws Obstacle
 */
export function filesAt(
  pattern: string,
  entry: Field,
  { folder, missingFileHandler = 'Error' }: Omit<ValuesList, 'entries'>,
  inputs: Inputs,
): string[] {
  if (isRemote(pattern))
    throw new Obstacle(NEEDS_NETWORK, 'a remote file', locationOf(entry.locate()));
  const paths = inputs.matches(folder, pattern);
  if (paths.length === 0 && missingFileHandler === 'Error') inputs.unknown.add(pattern);
  return paths;
}
