import type { Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import { type IniEntry, parseIni } from '../../container/ini.ts';
import type { Launch } from '../../container/launch.ts';
import { mapLines, type Text, UNKNOWN, type Word } from '../../container/text.ts';
import { unreadableFile } from '../unseen-source.ts';

const MOST_FILES = 20;
export const SWITCHES = /^(-M|--(master|die-on-term|exit-on-reload))$/;

/** Any uWSGI option can be a variable, a flag or a line of a file that the `ini` option names. */
export function settingsOf(launch: Launch): IniEntry[] | Unseen {
  const { environment, files, folder } = launch;
  const settings = [...variablesOf(launch), ...flagsOf(launch)];
  for (let filesRead = 0; ; filesRead++) {
    const index = settings.findIndex(({ key }) => key === 'ini');
    const [name, wanted = 'uwsgi'] = settings[index]?.value.split(':') ?? [];
    if (name === undefined) return settings;
    const file = filesRead < MOST_FILES ? files.read(resolvePath(folder, name)) : undefined;
    if (!file) return unreadableFile(name || 'a section of its settings');
    const entries = inForce(entriesOf(file, wanted), launch).map((entry) => ({
      ...entry,
      value: entry.value.replaceAll(
        /\$\((\w+)\)/g,
        (_, variable: string) => environment.read(variable) ?? UNKNOWN,
      ),
    }));
    settings.splice(index, 1, ...entries);
  }
}

/** A line with a name alone switches that option on. */
function entriesOf(file: Text, wanted: string): IniEntry[] {
  const withValues = mapLines(file, (line) => line.replace(/^\s*[\w-]+(?=\s*$)/, '$& = true'));
  return parseIni(withValues).filter(({ section }) => section === wanted);
}

/** Leaves out the blocks of `if-env` and `if-not-env` that surely do not apply. They cannot nest. */
function inForce(entries: readonly IniEntry[], { environment }: Launch): IniEntry[] {
  let isSkipped = false;
  return entries.filter(({ key, value }) => {
    if (key === 'endif') isSkipped = false;
    if (/^if-(not-)?env$/.test(key) && !value.includes('=')) {
      const isSet = environment.get(value) !== undefined;
      if (isSet || !environment.isOpen) isSkipped = isSet !== (key === 'if-env');
    }
    return !isSkipped;
  });
}

function variablesOf({ environment }: Launch): IniEntry[] {
  return environment.entries().flatMap(([name, word]) => {
    const key = /^UWSGI_(.*)/.exec(name)?.[1];
    return key ? option(key.toLowerCase().replaceAll('_', '-'), word) : [];
  });
}

function flagsOf({ argv }: Launch): IniEntry[] {
  return argv.flatMap(({ value, at }, index) => {
    const [, key, inline] = /^--?([\w-]+)(?:=(.*))?$/.exec(value) ?? [];
    // Switches such as --master take no value, and so the next word says nothing about them.
    if (key && SWITCHES.test(value)) return option(key, { value: 'true', at });
    if (key) return option(key, { value: inline ?? argv[index + 1]?.value ?? '', at });
    // A file may also be given without a flag, and its extension then gives the format.
    const format = /\.(ini|ya?ml|xml|json)(:\w+)?$/.exec(value)?.[1];
    return format && argv[index - 1]?.value !== `--${format}` ? option(format, { value, at }) : [];
  });
}

function option(key: string, word: Word): IniEntry {
  return { ...word, section: '', key };
}
