import { type Change, type FieldChange, push, set } from '../../../base/change.ts';
import { type Field, fieldOf, isMapping } from '../../../base/field.ts';
import { EditableDocument, PLAIN_YAML } from '../../../yaml/edit/editable-document.ts';
import { childLines } from '../../../yaml/edit/emit.ts';
import { valueAfter } from '../../../yaml/edit/path-edit.ts';
import { plainEditOf } from '../../../yaml/edit/plain-editor.ts';
import { documentsIn } from '../../argocd/embedded-yaml.ts';
import { ignoringBadInput } from '../../best-effort.ts';
import { inStrategicPatch } from '../../kustomize/strategic-patch.ts';
import type { TemplateOrigin } from '../template-origin.ts';
import { maybeSecretPartsOf, privateWordsOf, wordsOfValue } from './private-words.ts';

/**
 * Makes changes to one object of a HelmRelease with a patch among its post-renderers, which is what
 * Flux offers where a chart has no value. Returns `undefined` if a patch cannot make them all.
 * @param chart The origin of the object before any patch.
 */
export function inPostRenderer(
  changes: readonly FieldChange[],
  object: Field,
  chart: TemplateOrigin,
): Change[] | undefined {
  const renderers = chart.release?.values.given.postRenderers;
  if (!renderers || changes.length === 0 || changes.some(isBeyondPatch) || changes.some(dropsValue))
    return undefined;
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) => object.valueAt(key));
  const name = object.valueAt('metadata', 'name');
  const empty = fieldOf({ apiVersion, kind, metadata: { name } });
  const filled = allIn(empty, changes)?.map(plainEditOf).reduce(valueAfter, empty.value);
  const privateWords = privateWordsOf(chart);
  if (!filled || [...wordsOfValue(filled)].some((word) => privateWords.has(word))) return undefined;

  const patches = renderers.items().at(-1)?.get('kustomize', 'patches');
  const earlier = patches
    ?.items()
    .findLast(
      (each) => each.valueAt('target', 'kind') === kind && each.valueAt('target', 'name') === name,
    );
  const [written] = (earlier && ignoringBadInput(() => documentsIn(earlier.get('patch')))) ?? [];
  const inEarlier = written && isMapping(written.value) && allIn(written, changes);
  if (inEarlier) return inEarlier;

  const lines = childLines(filled, new EditableDocument('', PLAIN_YAML).style);
  const entry = { target: { kind, name }, patch: `${lines.join('\n')}\n` };
  return [patches ? push(patches, entry) : set(renderers, [{ kustomize: { patches: [entry] } }])];
}

function allIn(patch: Field, changes: readonly FieldChange[]): FieldChange[] | undefined {
  const each = changes.map((change) => inStrategicPatch(change, patch));
  return each.includes(undefined) ? undefined : each.flatMap((own) => own ?? []);
}

/** A value that is still set, and no longer does anything, would mislead. */
function dropsValue({ type, field }: FieldChange): boolean {
  return type === 'move' && field.origin.valueBehind?.(field) !== undefined;
}

/** A patch cannot give its object another version, and one that rewrites a command would outlast the chart's next one. */
function isBeyondPatch({ type, field }: FieldChange): boolean {
  return field.path.length < 2 || (type !== 'remove' && maybeSecretPartsOf(field).length > 0);
}
