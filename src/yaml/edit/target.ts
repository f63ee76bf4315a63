import { getOrCreate } from '../../base/collections.ts';
import type { Field, Key } from '../../base/field.ts';
import { Refusal } from '../../base/refusal.ts';
import { Document } from '../document.ts';
import { EmbeddedOrigin } from '../embedded-origin.ts';
import { EditableDocument, PLAIN_YAML, type TemplateLanguage } from './editable-document.ts';
import type { PathEdit } from './path-edit.ts';

/** An edit, and the user's document in which to make it. */
export interface EditTarget {
  readonly document: Document;
  readonly editable: EditableDocument;
  readonly edit: PathEdit;
}

const editables = new WeakMap<Document, EditableDocument>();

export function editableOf(document: Document, language: TemplateLanguage): EditableDocument {
  return getOrCreate(editables, document, () => new EditableDocument(document.text, language));
}

/** Pairs an edit with the document of a field that was read from a file, not rendered. */
export function targetAt({ origin }: Field, edit: PathEdit): EditTarget {
  const document = origin instanceof EmbeddedOrigin ? origin.document : origin;
  if (!(document instanceof Document)) throw new Refusal('It is not known where this is written.');
  return { document, editable: editableOf(document, PLAIN_YAML), edit };
}

/** Returns the nearest field at or above this one that exists, and the path down from it. */
export function nearestPresent(field: Field): { present: Field; rest: Key[] } {
  let present = field;
  while (present.value === undefined && present.parent) present = present.parent;
  return { present, rest: field.path.slice(present.path.length) };
}
