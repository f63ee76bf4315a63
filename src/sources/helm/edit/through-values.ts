import { type Addition, type FieldChange, isFieldChange } from '../../../base/change.ts';
import { getOrCreate } from '../../../base/collections.ts';
import { childOf } from '../../../base/field.ts';
import type { ChangedInputs } from '../../../yaml/edit/editor.ts';
import { mapFields, plainValueOf } from '../../../yaml/edit/path-edit.ts';
import { plainEditOf } from '../../../yaml/edit/plain-editor.ts';
import { DEFAULT_RELEASE_NAME } from '../named-release.ts';
import type { RenderedFor, TemplateOrigin } from '../template-origin.ts';
import { blockSwitchesFor, searchBlockSwitch } from './block-switch.ts';
import { privateWordsOf } from './private-words.ts';
import { keyOfRendered } from './render-differences.ts';
import { searchSwitch, templatesFor } from './switch-search.ts';
import { Trials } from './trials.ts';
import { changesFor, type ValueEdit } from './value-edit.ts';
import { hasCandidates, type SearchedObject, searchValues } from './value-search.ts';

type ObjectChange = FieldChange | Addition;

interface Found {
  readonly edits: readonly ValueEdit[];
  /** For each change that was asked for, whether the edits make it. */
  readonly makes: readonly boolean[];
}

/** Makes changes to rendered objects by editing the values of their releases. */
export class ThroughValues {
  /** A fix that has to wait for another is planned again, and each search runs helm several times. */
  readonly #found = new Map<string, Promise<Found>>();

  /** @param total How many changes the fix makes to the object, with those that are for its template. */
  async inputsFor(
    changes: readonly ObjectChange[],
    origin: TemplateOrigin,
    total: number,
  ): Promise<ChangedInputs | undefined> {
    const { release } = origin;
    if (!release || changes.length === 0) return undefined;
    const subject = subjectOf(origin, release);
    const asked = changes.map((each) =>
      isFieldChange(each) ? [plainEditOf(each), each.field.value] : 'addition',
    );
    const question = JSON.stringify([release.name, subject.key, asked]);
    const { edits, makes } = await getOrCreate(this.#found, question, () =>
      search(changes, subject, origin.rendered),
    );
    if (edits.length === 0) return undefined;
    const replaced = changes.filter((_change, index) => makes[index]);
    const isForAllReleases = replaced.length < total && !origin.elsewhere([]);
    const privateWords = privateWordsOf(origin);
    const instead = changesFor(edits, {
      ...subject.trials.values,
      isForAllReleases,
      privateWords,
      copiesRender: replaced.some(copiesField),
    });
    return instead && { replaced, instead };
  }
}

function subjectOf(origin: TemplateOrigin, release: RenderedFor): SearchedObject {
  const { source, rendered } = origin;
  const trace = origin.trace([]);
  const merged = release.values.seenBy(source);
  const name = String(childOf(childOf(rendered, 'metadata'), 'name'));
  return {
    key: keyOfRendered(rendered, source),
    trials: new Trials(release, { release: release.values, merged }),
    merged,
    template: trace.file,
    helpers: release.values.unfollowedBy(trace, source),
    names: [name, source],
  };
}

async function search(
  changes: readonly ObjectChange[],
  subject: SearchedObject,
  object: unknown,
): Promise<Found> {
  const addition = changes.find((change) => change.type === 'add');
  const fieldChanges = changes.filter(isFieldChange).filter(canBeValue);
  const isWorthTrying =
    (addition && templatesFor(addition, subject).length > 0) ||
    hasCandidates(fieldChanges, subject, object) ||
    fieldChanges.some((change) => blockSwitchesFor(change, subject).length > 0);
  const start = isWorthTrying && (await subject.trials.first());
  if (!start) return { edits: [], makes: [] };
  const switched = addition && (await searchSwitch(addition, subject, start));
  let { trial, made } = await searchValues(fieldChanges, subject, switched ?? start);
  for (const change of fieldChanges.filter((each) => !made.includes(each))) {
    const withBlock = await searchBlockSwitch(change, subject, trial);
    if (withBlock) [trial, made] = [withBlock, [...made, change]];
  }
  return {
    edits: trial.edits,
    makes: changes.map((change) =>
      change.type === 'add' ? switched !== undefined : made.includes(change),
    ),
  };
}

function copiesField(change: ObjectChange): boolean {
  let copies = false;
  if (change.type === 'set') mapFields(change.value, () => (copies = true));
  return copies;
}

/** Values are not templates, and the name under which we render a chart is not that of a real release. */
function canBeValue(change: FieldChange): boolean {
  const text = JSON.stringify(change.type === 'set' ? plainValueOf(change.value) : '');
  return !text.includes('{{') && !text.includes(DEFAULT_RELEASE_NAME);
}
