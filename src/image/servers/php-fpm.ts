import { posix } from 'node:path';
import { groupBy } from '../../source/collections.ts';
import { resolvePath } from '../files.ts';
import { type IniEntry, lastOf, parseIni } from '../ini.ts';
import { optionValues } from '../options.ts';
import { type Launch, programOf } from '../shell/state.ts';
import { UNKNOWN, wholeNumber, type Word, type Written } from '../text.ts';
import { addressOf, type Pool, secondsIn, type Server } from './server.ts';

const DEEPEST_INCLUDE = 5;
const DEFAULT_MEMORY_LIMIT = '128M';

/** @param seesAll The image is one that we know, so no settings lie elsewhere. */
export function readPhpFpm(launch: Launch, seesAll: boolean): Server | string {
  const path = mainFileOf(launch);
  if (path === undefined || !launch.files.read(path))
    return 'the settings of php-fpm were not found';
  const unread: string[] = [];
  const entries = entriesIn(path, launch, unread);
  const isComplete = seesAll && unread.length === 0;
  const isGlobal = ({ section }: IniEntry) => section === '' || section === 'global';
  const controlTimeout = lastOf(entries.filter(isGlobal), 'process_control_timeout');
  const memoryLimit = memoryLimitOf(path, launch, isComplete);
  const pools = [
    ...groupBy(
      entries.filter((entry) => !isGlobal(entry)),
      ({ section }) => section,
    ),
  ];
  if (unread.length > 0) return `${unread[0]} could not be read`;
  return {
    type: 'php-fpm',
    controlTimeout,
    isComplete,
    deadlineSeconds: secondsIn(controlTimeout),
    pools: pools.map(([name, settings]) => poolOf(name, settings, memoryLimit, launch)),
  };
}

function mainFileOf(launch: Launch): string | undefined {
  const given = optionValues(launch.argv, '-y', '--fpm-config').at(-1);
  if (given) return resolvePath(launch.folder, given.value);
  const version = programOf(launch).slice('php-fpm'.length) || '*';
  return [
    ...(version === '*' ? ['/usr/local/etc'] : []),
    `/etc/php/${version}/fpm`,
    `/etc/php${version}`,
    '/etc',
  ]
    .flatMap((folder) => launch.files.glob(`${folder}/php-fpm.conf`))
    .find((path) => launch.files.read(path));
}

function entriesIn(path: string, launch: Launch, unread: string[], depth = 0): IniEntry[] {
  const text = depth < DEEPEST_INCLUDE && unread.length === 0 ? launch.files.read(path) : undefined;
  if (!text) unread.push(path);
  return (text ? parseIni(text) : []).flatMap((entry) => {
    const value = entry.value.replaceAll(
      /\$\{(\w+)(?::-([^}]*))?\}/g,
      (_, name: string, byDefault = '') => launch.environment.read(name) || String(byDefault),
    );
    if (entry.key !== 'include') return { ...entry, value };
    // A relative path counts from the prefix that php-fpm was built with.
    const pattern = resolvePath(posix.dirname(posix.dirname(path)), value);
    return launch.files.glob(pattern).flatMap((each) => entriesIn(each, launch, unread, depth + 1));
  });
}

function memoryLimitOf(mainFile: string, launch: Launch, isComplete: boolean): Word | undefined {
  const { files, argv, at } = launch;
  const folder = mainFile.startsWith('/usr/local/')
    ? '/usr/local/etc/php'
    : posix.dirname(mainFile);
  const paths = [`${folder}/php.ini`, ...files.glob(`${folder}/conf.d/*.ini`)].filter((path) =>
    files.has(path),
  );
  const defined = optionValues(argv, '-d').findLast(({ value }) =>
    value.startsWith('memory_limit='),
  );
  if (defined) return { value: defined.value.replace(/.*=/, ''), at: defined.at };
  const entries = paths.flatMap((path) => {
    const text = files.read(path);
    return text ? parseIni(text) : [{ section: '', key: 'memory_limit', value: UNKNOWN, at }];
  });
  const entry = lastOf(entries, 'memory_limit');
  if (!entry) return isComplete ? { value: DEFAULT_MEMORY_LIMIT, at } : undefined;
  return {
    ...entry,
    value: entry.value.replace(
      /^\$\{(\w+)\}$/,
      (_, name: string) => launch.environment.read(name) ?? '',
    ),
  };
}

function poolOf(
  name: string,
  settings: readonly IniEntry[],
  memoryLimit: Word | undefined,
  launch: Launch,
): Pool {
  const listen = lastOf(settings, 'listen');
  const workers = lastOf(settings, 'pm.max_children');
  const own =
    lastOf(settings, 'php_admin_value[memory_limit]') ??
    lastOf(settings, 'php_value[memory_limit]');
  return {
    title: `php-fpm pool ${name}`,
    at: (workers ?? listen ?? launch).at,
    // Whether the official image's own `listen` overrules www.conf depends on its age.
    addresses: settings
      .filter(({ key }) => key === 'listen')
      .map(({ value }) => addressOf(value.replaceAll('$pool', name)))
      .toReversed(),
    statusAddress: addressOf(lastOf(settings, 'pm.status_listen')?.value ?? ''),
    speaksHttp: false,
    workers: wholeNumber(workers),
    memoryBytes: bytesIn(own ?? memoryLimit),
  };
}

/** Nothing for -1, which is no limit. */
function bytesIn(word: Word | undefined): Written<number> | undefined {
  const [, amount, unit = ''] = /^(\d+)([KMG]?)$/i.exec(word?.value ?? '') ?? [];
  const scale = 1024 ** ['', 'K', 'M', 'G'].indexOf(unit.toUpperCase());
  return word && amount ? { value: Number(amount) * scale, at: word.at } : undefined;
}
