import type { Field } from './field.ts';
import type { Locatable, Range } from './source-file.ts';
import type { TextEdit } from './text-edit.ts';

/**
 * What a fix does, in terms of what was read. Where that is written, and in which style, is worked
 * out when the fix is made.
 */
export type Change = FieldChange | Addition | Rewrite | Choice;

export type FieldChange =
  | {
      readonly type: 'set';
      readonly field: Field;
      /** A `Field` in it stands for whatever is written there, such as a template's expression. */
      readonly value: unknown;
      readonly before?: string | undefined;
    }
  | { readonly type: 'remove'; readonly field: Field }
  | {
      readonly type: 'move';
      readonly field: Field;
      readonly to: Field;
      readonly before?: string | undefined;
    };

export interface Addition {
  readonly type: 'add';
  /** The object after which the new one goes. */
  readonly field: Field;
  readonly value: unknown;
}

export interface Rewrite {
  readonly type: 'rewrite';
  readonly at: Locatable;
  /** Is given the whole file. Gives nothing if the place does not hold what it expects. */
  readonly edit: (text: string, range: Range) => TextEdit | undefined;
}

export interface Choice {
  readonly type: 'choice';
  readonly ways: readonly (readonly Change[])[];
}

export function isFieldChange(change: Change): change is FieldChange {
  return change.type === 'set' || change.type === 'remove' || change.type === 'move';
}

/** As a key: the place after the last item of a list. */
export const END = -1;

/**
 * Makes whatever is missing on the way to the field.
 * @param before The key that a new one goes in front of. By default it goes last.
 */
export function set(field: Field, value: unknown, before?: string): Change {
  return { type: 'set', field, value, before };
}

/** For writing out a default. */
export function setIfAbsent(field: Field, value: unknown, before?: string): Change[] {
  return field.isSet ? [] : [set(field, value, before)];
}

export function push(list: Field, value: unknown, before?: string): Change {
  return set(list.get(END), value, before);
}

/** Does nothing if the field is absent. */
export function remove(field: Field): Change[] {
  return field.value === undefined ? [] : [{ type: 'remove', field }];
}

/** Takes its comments along. Does nothing if the field is absent. */
export function move(field: Field, to: Field, before?: string): Change[] {
  return field.value === undefined ? [] : [{ type: 'move', field, to, before }];
}

export function rename(field: Field, key: string): Change[] {
  return field.parent ? move(field, field.parent.get(key)) : [];
}

export function addObject(after: Field, value: unknown): Change {
  return { type: 'add', field: after, value };
}

/** For a file that is not YAML, which may itself be a value in a manifest. */
export function rewrite(at: Locatable, edit: Rewrite['edit']): Change {
  return { type: 'rewrite', at, edit };
}

/** The first of these ways that can be taken. Empty ones do not count. */
export function firstOf(...ways: readonly (Change | readonly Change[])[]): Change[] {
  const open = ways.map((way) => [way].flat()).filter(({ length }) => length > 0);
  return open.length > 0 ? [{ type: 'choice', ways: open }] : [];
}

/**
 * Keeps the other branches of a template in step with a fix. It is given the object as it is written
 * after the fix, with every branch, and with template actions as placeholders. It returns the further
 * changes, or undefined if only a person can tell them.
 */
export type BranchChanges = (written: Field) => readonly Change[] | undefined;
