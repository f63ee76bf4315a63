// A small vocabulary for saying what the API server accepts. It works on plain values, and
// allocates nothing for a valid one, because it runs over every object.

import { childOf, isMapping, type Key, type Mapping } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';

export interface Fault {
  readonly path: readonly Key[];
  readonly reason: string;
}

/** Gives the faults of a value that is neither absent nor a placeholder. */
export type Shape = (value: unknown) => readonly Fault[];

export const VALID: readonly Fault[] = [];

export function fault(reason: string | undefined, ...path: Key[]): readonly Fault[] {
  return reason === undefined ? VALID : [{ path, reason }];
}

export function faultsOf(shape: Shape, value: unknown): readonly Fault[] {
  if (value === undefined || value === null) return VALID;
  const faults = shape(value);
  return faults.length > 0 && isUnknown(value) ? VALID : faults;
}

/** A word in capitals, where a number or a list belongs, is a placeholder for `sed`. */
export function isUnknown(value: unknown): boolean {
  return isPlaceholder(value) || (typeof value === 'string' && /^[A-Z]+(_[A-Z\d]+)+$/.test(value));
}

/** A fault that follows from other fields, which is no fault while one of them is unknown. */
export function faultGiven(
  given: readonly unknown[],
  reason: string,
  ...path: Key[]
): readonly Fault[] {
  return given.some(isUnknown) ? VALID : fault(reason, ...path);
}

export const isWritten = (value: unknown) => value !== undefined && value !== null;

const NO_ITEMS: readonly unknown[] = [];
export const itemsOf = (value: unknown): readonly unknown[] =>
  Array.isArray(value) ? value : NO_ITEMS;

/** A check across fields that asks for each of these. Go cannot tell "" from absent. */
export function needs(...keys: readonly string[]): (value: Mapping) => readonly Fault[] {
  return (value) => {
    for (const key of keys) if ((value[key] ?? '') === '') return fault(`it needs ${key}`);
    return VALID;
  };
}

/** Gives the faults of the first shape that finds any. */
export function allOf(...shapes: readonly Shape[]): Shape {
  return (value) => {
    for (const shape of shapes) {
      const faults = shape(value);
      if (faults.length > 0) return faults;
    }
    return VALID;
  };
}

/** No two items of a list may agree in all of these keys. Items that lack the first are free. */
export function uniqueBy(first: string, ...others: readonly string[]): Shape {
  const keys = [first, ...others];
  return (value) => {
    const items = itemsOf(value);
    if (items.length < 2) return VALID;
    const seen = new Set<string>();
    for (const [at, item] of items.entries()) {
      const values = keys.map((key) => childOf(item, key));
      if (!values[0] || values.some(isUnknown)) continue;
      const id = JSON.stringify(values);
      if (seen.has(id))
        return fault(`an earlier item has the same ${keys.join(' and ')}`, at, first);
      seen.add(id);
    }
    return VALID;
  };
}

function join(faults: readonly Fault[], key: Key, more: readonly Fault[]): readonly Fault[] {
  if (more.length === 0) return faults;
  return [...faults, ...more.map(({ path, reason }) => ({ path: [key, ...path], reason }))];
}

/** @param checkTogether A check across fields, which runs only if each field is valid by itself. */
export function record(
  fields: Readonly<Record<string, Shape>>,
  checkTogether?: (value: Mapping) => readonly Fault[],
): Shape {
  const shapes = new Map(Object.entries(fields));
  return (value) => {
    if (!isMapping(value)) return fault('it must be a mapping');
    let faults = VALID;
    for (const key in value) {
      const shape = shapes.get(key);
      if (shape) faults = join(faults, key, faultsOf(shape, value[key]));
    }
    return faults.length === 0 && checkTogether ? checkTogether(value) : faults;
  };
}

export function mapOf(shape: Shape, keyFault?: (key: string) => string | undefined): Shape {
  return (value) => {
    if (!isMapping(value)) return fault('it must be a mapping');
    let faults = VALID;
    for (const key in value) {
      const ofKey = keyFault?.(key);
      const isBadKey = ofKey !== undefined && !isPlaceholder(key);
      faults = join(faults, key, isBadKey ? fault(ofKey) : faultsOf(shape, value[key]));
    }
    return faults;
  };
}

export function listOf(shape: Shape): Shape {
  return (value) =>
    Array.isArray(value)
      ? value.reduce<readonly Fault[]>(
          (faults, item, at) => join(faults, at, faultsOf(shape, item)),
          VALID,
        )
      : fault('it must be a list');
}

export function text(faultOf?: (value: string) => string | undefined): Shape {
  return (value) => {
    if (typeof value === 'string') return fault(faultOf?.(value));
    if (typeof value === 'object') return fault('it must be text');
    return fault(`it must be text, and without quotes YAML reads it as a ${typeof value}`);
  };
}

/** An empty string counts as absent, as it does in Go. */
export function oneOf(...choices: readonly string[]): Shape {
  return text((value) =>
    value === '' || choices.includes(value) ? undefined : `it must be one of ${choices.join(', ')}`,
  );
}

export function integer(min: number, max: number): Shape {
  return (value) => {
    if (typeof value !== 'number' || !Number.isInteger(value)) {
      return fault(
        `it must be a whole number${/^\d+$/.test(String(value)) ? ', without quotes' : ''}`,
      );
    }
    if (value < min) return fault(`it must be at least ${min}`);
    return value > max ? fault(`it must be at most ${max}`) : VALID;
  };
}

export const flag: Shape = (value) =>
  typeof value === 'boolean' ? VALID : fault('it must be true or false, without quotes');
