import { isDeepStrictEqual } from 'node:util';
import type { Field } from '../../../base/field.ts';
import { Refusal } from '../../../base/refusal.ts';
import type { Editor } from '../../../yaml/edit/editor.ts';
import { AssembledOrigin } from './assembled-origin.ts';

/** Changes the values of a generated Application in its set's template, if all of the set deploy one chart. */
export const setEditor: Editor = {
  edits: (origin) => origin instanceof AssembledOrigin,
  async throughInputs(changes) {
    const instead = changes.flatMap((change) => {
      const field =
        change.type === 'set' || change.type === 'remove' ? asWritten(change.field) : undefined;
      return field && isOfOneChart(change.field) ? { ...change, field } : [];
    });
    return instead.length === changes.length ? { replaced: changes, instead } : undefined;
  },
  waysToMake: refuse,
  asWritten: refuse,
};

function refuse(): never {
  throw new Refusal(
    'An ApplicationSet computes this, or would give it to other charts too. Set it for this Application alone.',
  );
}

/** Returns `undefined` if a parameter has a part in the field. */
function asWritten({ origin, path, value }: Field): Field | undefined {
  const writer = origin instanceof AssembledOrigin ? origin.writerOf(path) : undefined;
  return writer && isDeepStrictEqual(writer.value, value) ? writer : undefined;
}

function isOfOneChart({ key, parent }: Field): boolean {
  if (!parent) return false;
  const isSource = key === 'helm' && parent.get('repoURL').isSet;
  if (!isSource) return isOfOneChart(parent);
  // What is computed is a field by itself, while what is written has its mapping around it.
  return ['chart', 'path'].every((each) => asWritten(parent.get(each))?.parent !== undefined);
}
