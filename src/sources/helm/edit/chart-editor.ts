import type { Addition, FieldChange } from '../../../base/change.ts';
import type { Field } from '../../../base/field.ts';
import { Refusal, unlessRefused } from '../../../base/refusal.ts';
import { type EditableFiles, type Editor, withoutRepeats } from '../../../yaml/edit/editor.ts';
import { TemplateOrigin } from '../template-origin.ts';
import { removalBecauseOf } from './conditional-removal.ts';
import { GO_TEMPLATE } from './go-template.ts';
import { newTemplate } from './new-template.ts';
import { otherBranchTargets } from './other-branches.ts';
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
      return values.inputsFor(
        changes.filter((change) => !isOfLiteralText(change)),
        origin,
      );
    },
    waysToMake(change, files) {
      requireOwnTemplate(change.field, files);
      const removal =
        change.type === 'remove' &&
        change.because &&
        removalBecauseOf(change.because, change.field);
      return [[removal || templateTarget(change)]];
    },
    asWritten: (addition, files) =>
      newTemplate(addition, requireOwnTemplate(addition.field, files), files),
    inOtherBranches(made, changesTo) {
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

/** No value changes what a template spells out, so helm need not be asked. */
function isOfLiteralText(change: FieldChange | Addition): boolean {
  if (change.type === 'add' || change.field.value === undefined) return false;
  return unlessRefused(() => templateTarget(change)) !== undefined;
}
