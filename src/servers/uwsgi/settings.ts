import { unreadable, Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import { type IniEntry, lastOf, parseIni } from '../../container/ini.ts';
import type { Launch } from '../../container/launch.ts';
import { UNKNOWN, wholeNumber, type Word } from '../../container/text.ts';
import { addressOf } from '../address.ts';
import type { ServerFacts } from '../server.ts';
import type { WorkerPool } from '../worker-pool.ts';

const HTTP_SOCKETS = ['http', 'https', 'http-socket', 'https-socket', 'http11-socket'];
const SOCKETS = [...HTTP_SOCKETS, 'socket', 's', 'uwsgi-socket'];
const UNSUPPORTED_FORMATS = ['yaml', 'yml', 'y', 'xml', 'x', 'json', 'j', 'emperor'];
const EVENT_LOOPS = ['gevent', 'async', 'asyncio'];
const MOST_FILES = 20;

export function readUwsgi(launch: Launch): ServerFacts | Unseen {
  const settings = settingsOf(launch);
  if (settings instanceof Unseen) return settings;
  const unsupported = lastOf(settings, ...UNSUPPORTED_FORMATS);
  if (unsupported) return new Unseen('not-understood', `uWSGI's --${unsupported.key} is not read`);
  return {
    shutdown: {},
    pools: lastOf(settings, ...EVENT_LOOPS) ? [] : [poolOf(settings, launch)],
  };
}

function poolOf(settings: readonly IniEntry[], { environment, at }: Launch): WorkerPool {
  const written = lastOf(settings, 'processes', 'workers', 'p');
  const processes = wholeNumber(written ?? { value: environment.isOpen ? UNKNOWN : '1', at });
  const threads = wholeNumber(lastOf(settings, 'threads') ?? { value: '1', at });
  return {
    title: "uWSGI's pool of workers",
    at: written?.at ?? at,
    addresses: settings
      .filter(({ key }) => SOCKETS.includes(key))
      .map(({ value }) => addressOf(value)),
    speaksHttp:
      lastOf(settings, ...HTTP_SOCKETS) !== undefined ||
      lastOf(settings, 'protocol')?.value === 'http',
    workers: processes && threads && { ...processes, value: processes.value * threads.value },
  };
}

/** Any uWSGI option can be a variable, a flag or a line of a file that the `ini` option names. */
function settingsOf(launch: Launch): IniEntry[] | Unseen {
  const { environment, files, folder } = launch;
  const settings = [...variablesOf(launch), ...flagsOf(launch)];
  for (let filesRead = 0; ; filesRead++) {
    const index = settings.findIndex(({ key }) => key === 'ini');
    const [name, wanted = 'uwsgi'] = settings[index]?.value.split(':') ?? [];
    if (name === undefined) return settings;
    const file = filesRead < MOST_FILES ? files.read(resolvePath(folder, name)) : undefined;
    if (!file) return unreadable(name.replaceAll(UNKNOWN, '…') || 'a section of its settings');
    const entries = parseIni(file)
      .filter(({ section }) => section === wanted)
      .map((entry) => ({
        ...entry,
        value: entry.value.replaceAll(
          /\$\((\w+)\)/g,
          (_, variable: string) => environment.read(variable) ?? UNKNOWN,
        ),
      }));
    settings.splice(index, 1, ...entries);
  }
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
    if (key) return option(key, { value: inline ?? argv[index + 1]?.value ?? '', at });
    // A file may also be given without a flag, and its extension then gives the format.
    const format = /\.(ini|ya?ml|xml|json)(:\w+)?$/.exec(value)?.[1];
    return format && argv[index - 1]?.value !== `--${format}` ? option(format, { value, at }) : [];
  });
}

function option(key: string, word: Word): IniEntry {
  return { ...word, section: '', key };
}
