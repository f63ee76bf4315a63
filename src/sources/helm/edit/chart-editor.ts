import { type Addition, type FieldChange, isFieldChange } from '../../../base/change.ts';
import { Field } from '../../../base/field.ts';
import { Refusal, unlessRefused } from '../../../base/refusal.ts';
import { type EditableFiles, type Editor, withoutRepeats } from '../../../yaml/edit/editor.ts';
import { TemplateOrigin } from '../template-origin.ts';
import { isBeyondValues } from './beyond-values.ts';
import { removalBecauseOf } from './conditional-removal.ts';
import { FIRST_ARMS, GO_TEMPLATE } from './go-template.ts';
import { newTemplate } from './new-template.ts';
import { otherBranchTargets } from './other-branches.ts';
import { pickedCopy } from './picked-copy.ts';
import { inPostRenderer } from './post-renderer-patch.ts';
import { templateTarget } from './template-target.ts';
import { ThroughValues } from './through-values.ts';

/** Changes what a chart renders: by its values where it has one for that, and otherwise in its templates. */
export function chartEditor(): Editor {
  const values = new ThroughValues();
  return {
    edits: (origin) => origin instanceof TemplateOrigin,
    async throughInputs(changes) {
      const origin = changes[0]?.field.origin;
      if (!(origin instanceof TemplateOrigin)) return undefined;
      const inputs = await values.inputsFor(
        changes.filter((change) => !isForTemplate(change, origin)),
        origin,
        changes.length,
      );
      const left = changes.filter(isFieldChange).filter((each) => !inputs?.replaced.includes(each));
      const patch =
        origin.elsewhere([]) && inPostRenderer(left, new Field(origin.rendered, origin), origin);
      if (!patch) return inputs;
      return {
        replaced: [...(inputs?.replaced ?? []), ...left],
        instead: [...(inputs?.instead ?? []), ...patch],
      };
    },
    waysToMake(change, files) {
      requireOwnTemplate(change.field, files);
      const removal =
        change.type === 'remove' &&
        change.because &&
        removalBecauseOf(change.because, change.field);
      return [[removal || pickedCopy(change) || templateTarget(change)]];
    },
    asWritten: (addition, files) =>
      newTemplate(addition, requireOwnTemplate(addition.field, files), files),
    inOtherBranches(made, changesTo) {
      if (made.some(({ editable }) => editable.language === FIRST_ARMS))
        throw new Refusal('The branches of the template must change too, and do not read as YAML.');
      const first = made.find(({ editable }) => editable.language === GO_TEMPLATE);
      if (!first) return [];
      const edits = made
        .filter(({ editable }) => editable === first.editable)
        .map(({ edit }) => edit);
      return otherBranchTargets(first, withoutRepeats(edits), changesTo);
    },
  };
}

/** @throws Refusal */
function requireOwnTemplate(field: Field, files: EditableFiles): TemplateOrigin {
  const { origin } = field;
  if (!(origin instanceof TemplateOrigin) || origin.elsewhere([]))
    throw new Refusal(
      'The chart lies outside this repository, and none of its values makes just this change.',
    );
  files.requireEditable(field.locate().file);
  return origin;
}

/**
 * No value changes what a template spells out, so helm need not be asked. A copy of another field is
 * best made in the template too, where it follows that field in every release.
 */
function isForTemplate(change: FieldChange | Addition, origin: TemplateOrigin): boolean {
  if (change.type === 'add') return false;
  if (isBeyondValues(change, origin)) return true;
  const isCopy = change.type === 'set' && change.value instanceof Field && !origin.elsewhere([]);
  if (change.field.value === undefined && !isCopy) return false;
  return unlessRefused(() => templateTarget(change)) !== undefined;
}
