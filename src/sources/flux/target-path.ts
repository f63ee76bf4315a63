import { childOf, isMapping, type Key } from '../../base/field.ts';
import { LIMITS } from '../../base/limits.ts';

const STEP = /\[(\d{1,4})\]|((?:\\.|[^.[\\])+)/g;
const WORDS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** Splits a `targetPath`, which is written like the key of `helm --set`. Returns nothing for one that is not. */
export function keysOfTargetPath(path: string): Key[] | undefined {
  const keys = [...path.matchAll(STEP)].map(([, index, name = '']) =>
    index === undefined ? name.replaceAll(/\\(.)/g, '$1') : Number(index),
  );
  const isSound =
    /^\.*$/.test(path.replaceAll(STEP, '')) &&
    typeof keys[0] === 'string' &&
    keys.length < LIMITS.nestingDepth &&
    !keys.includes('__proto__');
  return isSound ? keys : undefined;
}

/** Types a value as `helm --set` does. It is not passed that way, since other users can see arguments. */
export function valueForTargetPath(text: string, isLiteral: boolean): unknown {
  if (isLiteral) return text;
  if (/^(['"]).*\1$/s.test(text)) return text.replaceAll(/^['"]+|['"]$/g, '');
  return /^\{.*\}$/s.test(text) ? text.slice(1, -1).split(',').map(typed) : typed(text);
}

function typed(text: string): unknown {
  const word = WORDS.get(text.toLowerCase());
  if (word !== undefined) return word;
  return /^(0|[1-9]\d{0,14}|[-+]\d{1,15})$/.test(text)
    ? Number(text)
    : text.replaceAll(/\\(.)/g, '$1');
}

/** Sets a value in place, and makes the maps and lists on the way to it. */
export function setAt(holder: object, [key, ...rest]: readonly Key[], value: unknown): void {
  if (key === undefined) return;
  if (rest.length === 0) {
    Reflect.set(holder, key, value);
    return;
  }
  const present = childOf(holder, key);
  const asList = Array.isArray(present) ? present : [];
  const asMap = isMapping(present) ? present : {};
  const child = typeof rest[0] === 'number' ? asList : asMap;
  Reflect.set(holder, key, child);
  setAt(child, rest, value);
}
