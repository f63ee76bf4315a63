import { linesOf, placeOfLine, type Text, type Word } from './text.ts';

export interface IniEntry extends Word {
  /** The heading above the entry, which is empty before the first heading. */
  readonly section: string;
  readonly key: string;
}

export type IniLine = { readonly heading: string } | Omit<IniEntry, 'section'>;

/** Parses the settings of php, php-fpm, supervisord, uWSGI or npm, and keeps their order. */
export function parseIni(text: Text): IniEntry[] {
  let section = '';
  return iniLinesOf(text).flatMap((line) => {
    if ('key' in line) return { ...line, section };
    section = line.heading;
    return [];
  });
}

/** Returns headings and settings in order, for programs whose sections span included files. */
export function iniLinesOf(text: Text): IniLine[] {
  return linesOf(text).flatMap((line): IniLine | [] => {
    const content = line.content.trim();
    const heading = /^\[([^\]]*)\]/.exec(content)?.[1];
    if (heading !== undefined) return { heading: heading.trim() };
    const equals = content.indexOf('=');
    if (equals === -1 || /^[;#]/.test(content)) return [];
    return {
      key: content.slice(0, equals).trim(),
      value: valueIn(content.slice(equals + 1)),
      at: placeOfLine(line),
    };
  });
}

function valueIn(written: string): string {
  const quoted = /^(["'])((?:(?!\1).)*)\1\s*(;.*)?$/.exec(written.trim())?.[2];
  return quoted ?? written.replace(/\s;.*/, '').trim();
}

/** Returns the last entry for any of the keys, which is the one in force. */
export function lastOf(
  entries: readonly IniEntry[],
  ...keys: readonly string[]
): IniEntry | undefined {
  return entries.findLast(({ key }) => keys.includes(key));
}
