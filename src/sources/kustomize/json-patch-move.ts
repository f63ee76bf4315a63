// A JSON patch names its place in a string, so a field moves when the pointers to it do.
import { isDeepStrictEqual } from 'node:util';
import { END, type FieldChange } from '../../base/change.ts';
import type { Field, Key } from '../../base/field.ts';
import { locationOf } from '../../base/source-file.ts';
import { type EditTarget, nearestPresent, targetAt } from '../../yaml/edit/target.ts';
import { pointerOf, stepsOfPointer } from '../json-pointer.ts';

export type Move = Extract<FieldChange, { type: 'move' }>;

/** Returns the step of a JSON patch whose whole value this is. */
export function stepHolding({ parent, path }: Field): Field | undefined {
  return /^\d+\.value$/.test(path.join('.')) ? parent : undefined;
}

/**
 * Moves what one step adds to another place in the object.
 * @param steps All the steps that apply to the object, in order.
 */
export function movedStep(step: Field, { to }: Move, steps: readonly Field[]): EditTarget[] {
  const { present, rest } = nearestPresent(to);
  const value = step.get('value');
  // A later step that writes the destination's parent whole would drop what this one has added there.
  const overwriting = stepsAfter(step, steps).findLast(
    (each) =>
      isSamePatch(each, step) &&
      each.valueAt('path') === pointerOf(present.path) &&
      each.get('value').isSet,
  );
  if (overwriting)
    return [
      targetAt(step, {
        type: 'move',
        path: value.path,
        to: overwriting.get('value', ...rest).path,
      }),
      targetAt(step, { type: 'remove', path: step.path }),
    ];
  // A step can create only the last key of its pointer, so the value brings any further ones.
  const [first = '', ...below] = rest;
  const inner = rest.length > 0 ? [...present.path, first === END ? '-' : first] : present.path;
  return [
    settingOf(step.get('op'), 'add'),
    settingOf(step.get('path'), pointerOf(inner)),
    ...(below.length > 0 ? wrapped(value, below) : []),
  ];
}

/** Puts a value below further keys as it is written, by way of a key that is gone again afterwards. */
function wrapped(value: Field, below: readonly Key[]): EditTarget[] {
  const aside = [...value.path.slice(0, -1), 'aside'];
  return [
    targetAt(value, { type: 'move', path: value.path, to: aside }),
    targetAt(value, { type: 'move', path: aside, to: [...value.path, ...below] }),
  ];
}

/**
 * Corrects the steps that reach into a list by index, once one of its items has moved to the end of another.
 * @param adding The step that adds the item, if one does. Those before it have never seen the item.
 */
export function repointedSteps(
  { field, to }: Move,
  steps: readonly Field[],
  adding: Field | undefined,
): EditTarget[] {
  const { key: moved, parent: list } = field;
  if (typeof moved !== 'number' || !list || !to.parent || to.key !== END) return [];
  const destination = [...to.parent.path, to.parent.items().length];
  const start = `${pointerOf(list.path)}/`;
  return (adding ? stepsAfter(adding, steps) : steps)
    .flatMap((step) => [step.get('path'), step.get('from')])
    .flatMap((pointer) => {
      const text = pointer.text();
      if (!text?.startsWith(start)) return [];
      const [index, ...below] = stepsOfPointer(text).slice(list.path.length);
      if (Number(index) > moved)
        return settingOf(pointer, pointerOf([...list.path, Number(index) - 1, ...below]));
      const isInside = Number(index) === moved && below.length > 0;
      return isInside ? settingOf(pointer, pointerOf([...destination, ...below])) : [];
    });
}

/** An inline patch is parsed anew each time that it is read, so its steps are compared by their place. */
function stepsAfter(step: Field, steps: readonly Field[]): Field[] {
  return steps.slice(
    steps.findIndex((each) => each.key === step.key && isSamePatch(each, step)) + 1,
  );
}

function isSamePatch(a: Field, b: Field): boolean {
  return isDeepStrictEqual(
    locationOf(a.parent?.locate() ?? a.locate()),
    locationOf(b.parent?.locate() ?? b.locate()),
  );
}

function settingOf(field: Field, value: string): EditTarget {
  return targetAt(field, { type: 'set', path: field.path, value });
}
