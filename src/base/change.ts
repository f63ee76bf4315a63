import type { Field } from './field.ts';
import type { Locatable, Range } from './source-file.ts';
import type { TextEdit } from './text-edit.ts';

/** One step of a fix, in terms of the fields that were read. An editor turns it into text edits. */
export type Change = FieldChange | Addition | Rewrite | Choice;

export type FieldChange =
  | {
      readonly type: 'set';
      readonly field: Field;
      /** A `Field` within the value is copied as it is written, even a template expression. */
      readonly value: unknown;
      readonly before?: string | undefined;
    }
  | {
      readonly type: 'remove';
      readonly field: Field;
      /** The object that makes the field unwanted. A template keeps the field where it leaves that out. */
      readonly because?: Field | undefined;
    }
  | {
      readonly type: 'move';
      readonly field: Field;
      readonly to: Field;
      /** What the field holds by then, if an earlier change has set it. */
      readonly value?: unknown;
      readonly before?: string | undefined;
    };

export interface Addition {
  readonly type: 'add';
  /** The existing object after which the new one is written. */
  readonly field: Field;
  readonly value: unknown;
  /**
   * A chart may be able to make an object of the same kind by itself. This returns the changes with
   * which that object can replace the new one, or `undefined` if it serves another purpose.
   */
  readonly adopt: (made: Field) => readonly FieldChange[] | undefined;
}

export interface Rewrite {
  readonly type: 'rewrite';
  readonly at: Locatable;
  /** Receives the whole file, and returns `undefined` if the range holds something unexpected. */
  readonly edit: (text: string, range: Range) => TextEdit | undefined;
}

export interface Choice {
  readonly type: 'choice';
  readonly ways: readonly (readonly Change[])[];
}

export function isFieldChange(change: Change): change is FieldChange {
  return change.type === 'set' || change.type === 'remove' || change.type === 'move';
}

/** The key that stands for the place after the last item of a list. */
export const END = -1;

/**
 * Sets a field, and creates any missing parents.
 * @param before The key in front of which a new key is inserted. By default it goes last.
 */
export function set(field: Field, value: unknown, before?: string): FieldChange {
  return { type: 'set', field, value, before };
}

export function setIfAbsent(field: Field, value: unknown, before?: string): FieldChange[] {
  return field.isSet ? [] : [set(field, value, before)];
}

export function push(list: Field, value: unknown, before?: string): Change {
  return set(list.get(END), value, before);
}

export function remove(field: Field): FieldChange[] {
  return field.value === undefined ? [] : [{ type: 'remove', field }];
}

/** Removes a field that another object makes unwanted. */
export function removeBecauseOf(because: Field, field: Field): FieldChange[] {
  return field.value === undefined ? [] : [{ type: 'remove', field, because }];
}

/** Moves a field with its comments. Returns no change if the field is absent. */
export function move(field: Field, to: Field, before?: string): Change[] {
  return field.value === undefined ? [] : [{ type: 'move', field, to, before }];
}

export function rename(field: Field, key: string): Change[] {
  return field.parent ? move(field, field.parent.get(key)) : [];
}

/** Puts another key with another value in a field's place. */
export function replace(field: Field, to: Field, value: unknown): FieldChange[] {
  return [set(field, value), ...remove(to), { type: 'move', field, to, value }];
}

export function addObject(after: Field, value: unknown, adopt: Addition['adopt']): Change {
  return { type: 'add', field: after, value, adopt };
}

/** Edits the text of a file that is not YAML, which may itself be a value in a manifest. */
export function rewrite(at: Locatable, edit: Rewrite['edit']): Change {
  return { type: 'rewrite', at, edit };
}

/** Offers alternatives, of which the first that is not refused is made. Empty ones are skipped. */
export function firstOf(...ways: readonly (Change | readonly Change[])[]): Change[] {
  const nonEmpty = ways.map((way) => [way].flat()).filter(({ length }) => length > 0);
  return nonEmpty.length > 0 ? [{ type: 'choice', ways: nonEmpty }] : [];
}

/**
 * Keeps the other branches of a template in step with a fix. It is given the object as it is written
 * after the fix, with every branch, and with template actions as placeholders. It returns the further
 * changes, or undefined if only a person can tell them.
 */
export type BranchChanges = (written: Field) => readonly Change[] | undefined;
