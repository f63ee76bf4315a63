import { isDeepStrictEqual } from 'node:util';
import type { FieldChange } from '../../base/change.ts';
import { type Field, formatPath } from '../../base/field.ts';
import { Refusal, unlessRefused } from '../../base/refusal.ts';
import { locationOf } from '../../base/source-file.ts';
import { editBetween } from '../../base/text-edit.ts';
import { groupOf } from '../../kube/objects/object.ts';
import type { EditableFiles, Editor, FileEdit } from '../../yaml/edit/editor.ts';
import { mapFields } from '../../yaml/edit/path-edit.ts';
import { plainEditOf } from '../../yaml/edit/plain-editor.ts';
import { type EditTarget, nearestPresent, targetAt } from '../../yaml/edit/target.ts';
import { TemplateOrigin } from '../helm/template-origin.ts';
import { beforePatches } from './before-patches.ts';
import { type Move, movedStep, repointedSteps, stepHolding } from './json-patch-move.ts';
import { OverlayOrigin } from './overlay-origin.ts';
import { inStrategicPatch } from './strategic-patch.ts';

export const overlayEditor: Editor = {
  edits: (origin) => origin instanceof OverlayOrigin,
  async throughInputs(changes) {
    const origin = changes[0]?.field.origin;
    const base = origin instanceof OverlayOrigin ? origin.base() : undefined;
    if (!base || !(base.origin instanceof TemplateOrigin)) return undefined;
    const replaced = changes.filter((change) => beforePatches(change, base));
    return { replaced, instead: replaced.flatMap((change) => beforePatches(change, base) ?? []) };
  },
  waysToMake(change, files, isInput) {
    const generated = editOfGeneratorFile(change, files);
    if (generated) return [[generated]];
    const inPatch = waysInOwnPatch(change);
    const isOfChart = writersOf(nearestPresent(change.field).present).some(
      ({ origin }) => origin instanceof TemplateOrigin,
    );
    if (isOfChart && inPatch.length > 0) return inPatch;
    const ways = overlayWays(change);
    return isInput ? [...inPatch, ...ways] : [...ways, ...inPatch];
  },
  asWritten({ field, value }) {
    const neighbour = writersOf(field)[0] ?? field;
    return { neighbour, value: mapFields(value, (each) => valueBeside(neighbour, each)) };
  },
};

/** A new object copies only what its neighbour's own document says, since other overlays get it too. */
function valueBeside(neighbour: Field, field: Field): unknown {
  if (!(field.origin instanceof OverlayOrigin)) return field.value;
  return field.origin.writersOf(field.path).find(({ origin }) => origin === neighbour.origin)
    ?.value;
}

/** Returns the way to make a change in the last patch that is for this object alone, which spares the base. */
function waysInOwnPatch(change: FieldChange): EditTarget[][] {
  const { origin, path } = change.field;
  // A text of many lines would have to be copied whole, and top-level fields only find the object.
  if (!(origin instanceof OverlayOrigin) || path.length < 2 || change.field.text()?.includes('\n'))
    return [];
  const patches = origin.ownPatches();
  const patch = patches.findLast((each) => each.get(...path.slice(0, 2)).isSet) ?? patches.at(-1);
  const writers = origin.writersOf(path);
  const isOnlyWriter = writers.length === 1 && writers[0]?.origin === patch?.origin;
  if (!patch || isOnlyWriter) return [];
  const written =
    change.type === 'set' ? { ...change, value: valueAsWritten(change.value) } : change;
  const way = unlessRefused(() =>
    inStrategicPatch(written, patch)?.map((each) => targetAt(patch, plainEditOf(each))),
  );
  return way ? [way] : [];
}

/** An entry of a generated ConfigMap is edited in the file that it is a copy of. */
function editOfGeneratorFile(change: FieldChange, files: EditableFiles): FileEdit | undefined {
  const { origin, path, key, value } = change.field;
  if (change.type !== 'set' || typeof change.value !== 'string' || path[0] !== 'data')
    return undefined;
  const paths = origin instanceof OverlayOrigin ? origin.generatorFilesFor(String(key)) : [];
  const [file, another] = paths
    .map((each) => files.read(each))
    .filter(({ text }) => text === value);
  return file && !another ? { file, ...editBetween(file.text, change.value) } : undefined;
}

/**
 * Returns the ways to change what Kustomize rendered. A field is changed where it was last set,
 * removed wherever it is set, and added to the base or else to a patch.
 * @throws Refusal
 */
function overlayWays(change: FieldChange): EditTarget[][] {
  const { field } = change;
  const { present, rest } = nearestPresent(field);
  const writers = writersOf(present);
  if (change.type === 'remove') return [writers.map(removalOf)];
  if (change.type === 'move') return [movesOf(writers, change)];
  const value = valueAsWritten(change.value);
  if (formatPath(field.path) === 'apiVersion' && typeof value === 'string')
    return [versionTargets(field, writers, value)];
  const places =
    rest.length > 0 ? writersToAddTo(present, writers) : [effectiveWriterOf(field, writers)];
  return places.map((writer) => {
    const { path } = writer.get(...rest);
    const written = typeof value === 'string' && lostLineEnd(field, writer) ? `${value}\n` : value;
    return [targetAt(writer, { type: 'set', path, value: written, before: change.before })];
  });
}

/** kustomize, unlike kubectl and helm, gives no line end to a block of text that ends a file without one. */
function lostLineEnd({ value }: Field, writer: Field | undefined): boolean {
  return typeof value === 'string' && writer?.value === `${value}\n`;
}

/** Returns a value as it was before layers added prefixes or labels, which a copy gets too. */
function valueAsWritten(value: unknown): unknown {
  return mapFields(value, (field) => {
    const isRendered = field.origin instanceof OverlayOrigin && field.isSet;
    return (isRendered ? (field.origin.writersOf(field.path)[0] ?? field) : field).value;
  });
}

/** @throws Refusal */
function writersOf(field: Field): Field[] {
  const writers = field.origin instanceof OverlayOrigin ? field.origin.writersOf(field.path) : [];
  if (writers.length === 0) throw setByKustomize(field);
  return writers;
}

/** Returns the writers that can be added to. A patch replaces most lists, losing earlier items. */
function writersToAddTo({ value }: Field, writers: readonly Field[]): readonly Field[] {
  const whole =
    Array.isArray(value) && writers.findLast((each) => isDeepStrictEqual(each.value, value));
  return whole ? [whole] : writers;
}

/** Changes patches' versions too: a `target` that no longer matches would be skipped silently. */
function versionTargets(field: Field, writers: readonly Field[], apiVersion: string): EditTarget[] {
  const old = field.text() ?? '';
  if (writers[0]?.value !== old) throw setByKustomize(field);
  const versionOf = (whole: string) => whole.slice(whole.indexOf('/') + 1);
  const replaced = (written: Field, from: string, value: string) =>
    written.value === from ? [targetAt(written, { type: 'set', path: written.path, value })] : [];
  const patchTargets = field.origin instanceof OverlayOrigin ? field.origin.patchTargets() : [];
  return [
    ...writers.flatMap((writer) => replaced(writer, old, apiVersion)),
    ...patchTargets.flatMap((target) => [
      ...replaced(target.get('group'), groupOf(old), groupOf(apiVersion)),
      ...replaced(target.get('version'), versionOf(old), versionOf(apiVersion)),
    ]),
  ];
}

function effectiveWriterOf(field: Field, writers: readonly Field[]): Field {
  // A patch repeats top-level fields only to find its object, so they are changed in the base.
  const identifies = field.path.length === 1;
  const writer = writers.at(identifies ? 0 : -1);
  const isOverruled =
    typeof field.value !== 'object' && writer?.value !== field.value && !lostLineEnd(field, writer);
  if (!writer || isOverruled) throw setByKustomize(field);
  if (/^(commonLabels|labels)$/.test(String(writer.path[0]))) {
    throw new Refusal(
      'The kustomization gives this label to all of its objects, so it cannot change for one.',
      locationOf(writer.locate()),
    );
  }
  return writer;
}

/** An entry of `replicas`, or a step of a JSON patch, is there only for this value. */
function removalOf(writer: Field): EditTarget {
  const isWhole = stepHolding(writer) ?? /^replicas\.\d+\.count$/.test(writer.path.join('.'));
  const { path } = isWhole ? (writer.parent ?? writer) : writer;
  return targetAt(writer, { type: 'remove', path });
}

function movesOf(writers: readonly Field[], move: Move): EditTarget[] {
  const { origin } = move.field;
  const steps =
    origin instanceof OverlayOrigin ? origin.patches().flatMap((each) => each.items()) : [];
  const moves = writers.flatMap((writer) => {
    const step = stepHolding(writer);
    return step ? movedStep(step, move, steps) : moveOf(writer, move);
  });
  // Pointers are corrected first, since a step that is removed shifts the others in its patch.
  return [...repointedSteps(move, steps, writers[0] && stepHolding(writers[0])), ...moves];
}

function moveOf(writer: Field, { field, to, before }: Move): EditTarget {
  const shared = field.path.findIndex((key, depth) => key !== to.path[depth]);
  const levelsUp = field.path.length - shared;
  // A JSON patch holds the field's path in a string, so the field cannot move out of `value`.
  if (typeof writer.path[0] === 'number' && writer.path.length - levelsUp < 2)
    throw setByKustomize(field);
  const destination = [...writer.path.slice(0, -levelsUp), ...to.path.slice(shared)];
  return targetAt(writer, { type: 'move', path: writer.path, to: destination, before });
}

function setByKustomize(field: Field): Refusal {
  const what = formatPath(field.path) || 'this object';
  return new Refusal(`Kustomize makes ${what} in a way that cannot be edited safely.`);
}
