import { getOrCreate } from '../../base/collections.ts';
import type { Field, Key } from '../../base/field.ts';
import { Refusal } from '../../base/refusal.ts';
import { Document } from '../document.ts';
import { EmbeddedOrigin } from '../embedded-origin.ts';
import { type Dialect, EditableDocument, PLAIN_YAML } from './editable-document.ts';
import type { PathEdit } from './path-edit.ts';

/** An edit, and the document of the user's in which to make it. */
export interface EditTarget {
  readonly document: Document;
  readonly editable: EditableDocument;
  readonly edit: PathEdit;
}

const pages = new WeakMap<Document, EditableDocument>();

export function editableOf(document: Document, dialect: Dialect): EditableDocument {
  return getOrCreate(pages, document, () => new EditableDocument(document.text, dialect));
}

/** For a field that is written just as it was read. */
export function targetAt({ origin }: Field, edit: PathEdit): EditTarget {
  const document = origin instanceof EmbeddedOrigin ? origin.document : origin;
  if (!(document instanceof Document)) throw new Refusal('It is not known where this is written.');
  return { document, editable: editableOf(document, PLAIN_YAML), edit };
}

/** The nearest field at or above this one that is there, and the way down from it. */
export function nearestPresent(field: Field): { present: Field; rest: Key[] } {
  let present = field;
  while (present.value === undefined && present.parent) present = present.parent;
  return { present, rest: field.path.slice(present.path.length) };
}
