import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { unreadable, Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../files.ts';
import { signalName } from '../image.ts';
import { type IniEntry, lastOf, parseIni } from '../ini.ts';
import { type Launch, programOf } from '../launch.ts';
import { optionValues, splitWords } from '../options.ts';
import { mapLines, UNKNOWN, type Word } from '../text.ts';
import type { Launcher, Step } from './chain.ts';

const SEARCHED = [
  'supervisord.conf',
  'etc/supervisord.conf',
  '/etc/supervisord.conf',
  '/etc/supervisor/supervisord.conf',
];
const NOT_FOUND = new Unseen('unreadable', 'the programs of supervisord were not found');

export const throughSupervisord: Launcher = ({ end }) => {
  if (programOf(end) !== 'supervisord') return undefined;
  const given = optionValues(end.argv, '-c', '--configuration').map(({ value }) => value);
  const path = (given.length > 0 ? given : SEARCHED)
    .map((each) => resolvePath(end.folder, each))
    .find((each) => end.files.read(each));
  if (path === undefined) return NOT_FOUND;
  const { entries, unseenFiles } = settingsFrom(path, end);
  const programs = groupBy(
    entries.filter(({ section }) => section.startsWith('program:')),
    ({ section }) => section,
  );
  const steps = [...programs.values()].flatMap((settings) => stepTo(settings, end) ?? []);
  if (steps.length === 0) return NOT_FOUND;
  return [...steps, ...unseenFiles.map((file) => ({ end, unseen: unreadable(file) }))];
};

function settingsFrom(path: string, { files }: Launch) {
  const read = (each: string) => {
    const text = files.read(each);
    // Python's parser takes a colon for an equals sign.
    return text ? parseIni(mapLines(text, (line) => line.replace(/^(\w+\s*):/, '$1='))) : [];
  };
  const own = read(path);
  const included = own
    .filter(({ section, key }) => section === 'include' && key === 'files')
    .flatMap(splitWords)
    .flatMap(({ value }) => files.glob(resolvePath(posix.dirname(path), value)));
  return {
    entries: [...own, ...included.flatMap(read)],
    unseenFiles: included.filter((each) => files.lookUp(each) === 'opaque'),
  };
}

/** Parses a setting such as `environment=A="1",B=2`. */
function variablesIn(setting: Word | undefined): [string, Word][] {
  if (!setting) return [];
  return [...setting.value.matchAll(/(\w+)=(?:"([^"]*)"|'([^']*)'|([^,\s]*))/g)].map(
    ([, name = '', ...spellings]) => [name, { value: spellings.join(''), at: setting.at }],
  );
}

function stepTo(settings: readonly IniEntry[], from: Launch): Step | undefined {
  const setting = (key: string) => {
    const entry = lastOf(settings, key);
    const value = entry?.value.replaceAll(
      /%\((ENV_)?(\w+)\)\w/g,
      (_, isVariable?: string, name = '') =>
        (isVariable && from.environment.read(String(name))) || UNKNOWN,
    );
    return entry && value !== undefined ? { value, at: entry.at } : undefined;
  };
  const isOn = (key: string) =>
    /^(true|yes|on|1)$/i.test(setting(key)?.value ?? (key === 'autostart' ? 'true' : ''));
  const command = setting('command');
  if (!command || !isOn('autostart')) return undefined;
  const { at } = command;
  const signal = setting('stopsignal') ?? { value: 'TERM', at };
  return {
    link: {
      title: 'supervisord',
      at: from.at,
      kind: 'supervisor',
      launch: from,
      behaviours: [{ relay: isOn('stopasgroup') ? 'group' : 'forwards' }],
    },
    end: {
      ...from,
      environment: from.environment.with(variablesIn(setting('environment'))),
      argv: splitWords(command),
      at,
      folder: resolvePath(from.folder, setting('directory')?.value ?? '.'),
    },
    signal: { value: signalName(signal.value), at: signal.at },
    // A program that is never restarted is a one-off task, which may be long over.
    isIncidental: setting('autorestart')?.value === 'false' && setting('startsecs')?.value === '0',
  };
}
