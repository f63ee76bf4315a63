import { linesOf, placeOfLine, type Text, type Word } from './text.ts';

export interface IniEntry extends Word {
  /** Empty before the first heading. */
  readonly section: string;
  readonly key: string;
}

/** The settings of php, php-fpm, supervisord, uWSGI and npm, in order. */
export function parseIni(text: Text): IniEntry[] {
  const entries: IniEntry[] = [];
  let section = '';
  for (const line of linesOf(text)) {
    const heading = /^\s*\[([^\]]*)\]/.exec(line.content)?.[1];
    if (heading !== undefined) section = heading.trim();
    const equals = line.content.indexOf('=');
    if (heading !== undefined || equals === -1 || /^\s*[;#]/.test(line.content)) continue;
    const written = line.content.slice(equals + 1).trim();
    const quoted = /^(["'])([^"']*)\1\s*(;.*)?$/.exec(written)?.[2];
    const value = quoted ?? written.replace(/\s;.*/, '').trim();
    entries.push({
      section,
      key: line.content.slice(0, equals).trim(),
      value,
      at: placeOfLine(line),
    });
  }
  return entries;
}

/** The last entry for a key is the one in force. */
export function lastOf(
  entries: readonly IniEntry[],
  ...keys: readonly string[]
): IniEntry | undefined {
  return entries.findLast(({ key }) => keys.includes(key));
}
