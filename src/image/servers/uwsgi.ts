import { resolvePath } from '../files.ts';
import { type IniEntry, lastOf, parseIni } from '../ini.ts';
import type { Launch } from '../shell/state.ts';
import { UNKNOWN, wholeNumber } from '../text.ts';
import { addressOf, type Server } from './server.ts';

const HTTP_SOCKETS = ['http', 'http-socket', 'http11-socket'];

export function readUwsgi(launch: Launch): Server | string {
  const given = optionsOf(launch);
  const settings: IniEntry[] = [];
  for (const option of given) {
    if (/^(yaml|yml|xml|json|emperor)$/.test(option.key))
      return `uWSGI's --${option.key} is not read`;
    const file =
      option.key === 'ini'
        ? launch.files.read(resolvePath(launch.folder, option.value))
        : undefined;
    if (option.key === 'ini' && !file) return `${option.value} was not found`;
    settings.push(
      ...(file ? parseIni(file).filter(({ section }) => section === 'uwsgi') : [option]),
    );
  }
  const entries = settings.map((entry) => ({
    ...entry,
    value: entry.value.replaceAll(
      /\$\((\w+)\)/g,
      (_, name: string) => launch.environment.read(name) ?? UNKNOWN,
    ),
  }));
  if (lastOf(entries, 'gevent', 'async', 'asyncio')) return { type: 'uwsgi' };

  const one = { value: '1', at: launch.at };
  const written = lastOf(entries, 'processes', 'workers', 'p') ?? one;
  const [processes, threads] = [written, lastOf(entries, 'threads') ?? one].map(wholeNumber);
  const sockets = entries.filter(({ key }) =>
    [...HTTP_SOCKETS, 'socket', 's', 'uwsgi-socket'].includes(key),
  );
  const pool = {
    title: "uWSGI's pool of workers",
    at: written.at,
    addresses: sockets.map(({ value }) => addressOf(value)),
    speaksHttp:
      lastOf(entries, ...HTTP_SOCKETS) !== undefined ||
      lastOf(entries, 'protocol')?.value === 'http',
    workers: processes && threads && { value: processes.value * threads.value, at: written.at },
  };
  return { type: 'uwsgi', pools: [pool] };
}

/** Every option of uWSGI can be a variable, a flag or a line of its file. */
function optionsOf({ argv, environment }: Launch): IniEntry[] {
  const variables = environment.entries().flatMap(([name, word]) =>
    name.startsWith('UWSGI_')
      ? {
          ...word,
          section: '',
          key: name.slice('UWSGI_'.length).toLowerCase().replaceAll('_', '-'),
        }
      : [],
  );
  const flags = argv.flatMap(({ value, at }, index) => {
    const [, key, inline] = /^--?([\w-]+)(?:=(.*))?$/.exec(value) ?? [];
    if (key) return { section: '', key, value: inline ?? argv[index + 1]?.value ?? '', at };
    const isBareFile = value.endsWith('.ini') && argv[index - 1]?.value !== '--ini';
    return isBareFile ? { section: '', key: 'ini', value, at } : [];
  });
  return [...variables, ...flags];
}
