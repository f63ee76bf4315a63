import { isDeepStrictEqual } from 'node:util';
import type { Addition, BranchChanges, Change, FieldChange } from '../../base/change.ts';
import type { Field, Origin } from '../../base/field.ts';
import type { SourceFile } from '../../base/source-file.ts';
import type { TextEdit } from '../../base/text-edit.ts';
import type { EditTarget } from './target.ts';

export interface FileEdit extends TextEdit {
  readonly file: SourceFile;
}

/** The user's files, as far as making a fix needs them. */
export interface EditableFiles {
  /** @throws Refusal If the file must be left alone. */
  requireEditable(file: SourceFile): void;
  read(path: string): SourceFile;
  /**
   * Returns an empty file beside another, under the first of the names that is free.
   * @throws Refusal
   */
  create(beside: SourceFile, names: readonly string[]): SourceFile;
}

/** Changes to what a program is given, such as a chart's values, in place of changes to what it renders. */
export interface ChangedInputs {
  readonly replaced: readonly Change[];
  readonly instead: readonly Change[];
}

/** An edit of a YAML document, or of any other text. */
export type PlannedEdit = EditTarget | FileEdit;

export function isTarget(edit: PlannedEdit): edit is EditTarget {
  return 'document' in edit;
}

/** Knows where a change to an object must be written, for the objects of one source. */
export interface Editor {
  /** Whether this editor is responsible for values with this origin. */
  edits(origin: Origin): boolean;
  /** Finds inputs that bring about some of the changes to one object. They are preferred to other ways. */
  throughInputs?(changes: readonly (FieldChange | Addition)[]): Promise<ChangedInputs | undefined>;
  /**
   * Returns the ways to make a change, the best first.
   * @param isInput Whether the field is given to one release, and so belongs with that one's environment.
   * @throws Refusal
   */
  waysToMake(change: FieldChange, files: EditableFiles, isInput: boolean): PlannedEdit[][];
  /**
   * Returns a new object and the object that it goes after, as they are to be written, or else its own file.
   * @throws Refusal
   */
  asWritten(
    addition: Addition,
    files: EditableFiles,
  ): { readonly neighbour: Field; readonly value: unknown } | FileEdit;
  /**
   * For a change that involves variables which a deployer fills in, whichever editor is responsible for it:
   * returns the changes that can each stand for it in what the user writes, the best first.
   * @throws Refusal
   */
  beforeSubstitution?(change: FieldChange | Addition): (FieldChange | Addition)[] | undefined;
  /**
   * Extends a fix to the branches of a template that were not rendered.
   * @param made The edits of the fix so far, whichever editor planned them.
   * @throws Refusal
   */
  inOtherBranches?(made: readonly EditTarget[], changesTo: BranchChanges): EditTarget[];
}

/** Drops repeated edits, as when a loop in a template prints several fields from one line. */
export function withoutRepeats<Item>(items: readonly Item[]): Item[] {
  return items.filter(
    (item, at) => items.findIndex((each) => isDeepStrictEqual(each, item)) === at,
  );
}
