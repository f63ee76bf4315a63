import { linesOf, placeOfLine, type Text, type Word } from './text.ts';

export interface IniEntry extends Word {
  /** Empty before the first heading. */
  readonly section: string;
  readonly key: string;
}

export type IniLine = { readonly heading: string } | Omit<IniEntry, 'section'>;

/** The settings of php, php-fpm, supervisord, uWSGI and npm, in order. */
export function parseIni(text: Text): IniEntry[] {
  let section = '';
  return iniLinesOf(text).flatMap((line) => {
    if ('key' in line) return { ...line, section };
    section = line.heading;
    return [];
  });
}

/** Headings and settings as they come, for a program in which a section runs on into the next file. */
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

/** The last entry for a key is the one in force. */
export function lastOf(
  entries: readonly IniEntry[],
  ...keys: readonly string[]
): IniEntry | undefined {
  return entries.findLast(({ key }) => keys.includes(key));
}
