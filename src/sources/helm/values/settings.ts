import type { Key } from '../../../base/field.ts';

/** One `key=value` of helm's `--set` and its like. */
export interface Setting {
  readonly path: readonly Key[];
  readonly text: string;
}

const SET_FLAG = /^--set(?:-string|-literal)?=(.*)$/s;
const PAIR = /((?:\\.|[^\\=,])+)=(\{[^}]*\}|(?:\\.|[^\\,])*)/gs;
const STEP = /\[(\d+)\]|((?:\\.|[^\\.[])+)/gs;

/** Reads the settings of a run of helm, which applies `--set` before `--set-string`. */
export function settingsIn(set: readonly string[], flags: readonly string[]): Setting[] {
  const isPlain = (flag: string) => flag.startsWith('--set=');
  const textsOf = (some: readonly string[]) =>
    some.flatMap((each) => SET_FLAG.exec(each)?.[1] ?? []);
  return [
    ...textsOf(flags.filter(isPlain)),
    ...set,
    ...textsOf(flags.filter((each) => !isPlain(each))),
  ].flatMap((line) =>
    Array.from(line.matchAll(PAIR), ([, key = '', text = '']) => ({
      path: pathOfKey(key),
      text: unescaped(text),
    })),
  );
}

/** Reads a key as `--set` writes it, such as `a.b[0].c\.d`. */
export function pathOfKey(key: string): Key[] {
  return Array.from(key.matchAll(STEP), ([, index, name = '']) =>
    index === undefined ? unescaped(name) : Number(index),
  );
}

function unescaped(text: string): string {
  return text.replaceAll(/\\(.)/gs, '$1');
}
