import type { FieldChange } from '../../base/change.ts';
import type { Editor } from './editor.ts';
import { type PathEdit, plainValueOf } from './path-edit.ts';
import { targetAt } from './target.ts';

/** Turns a change into an edit at the same path, for an object that is not rendered. */
export function plainEditOf(change: FieldChange): PathEdit {
  const { path } = change.field;
  switch (change.type) {
    case 'set':
      return { type: 'set', path, value: plainValueOf(change.value), before: change.before };
    case 'move':
      return { type: 'move', path, to: change.to.path, before: change.before };
    case 'remove':
      return { type: 'remove', path };
  }
}

/** Edits objects that are written just as they were read. */
export const plainEditor: Editor = {
  edits: () => true,
  waysToMake: (change) => [[targetAt(change.field, plainEditOf(change))]],
  asWritten: ({ field, value }) => ({ neighbour: field, value: plainValueOf(value) }),
};
