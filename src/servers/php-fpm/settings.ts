import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { Inclusions } from '../../base/inclusions.ts';
import { unreadable, Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { type IniEntry, iniLinesOf, lastOf, parseIni } from '../../container/ini.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import {
  isKnown,
  type Text,
  UNKNOWN,
  wholeNumber,
  type Word,
  type Written,
} from '../../container/text.ts';
import { addressOf } from '../address.ts';
import { secondsIn } from '../duration.ts';
import type { ServerFacts } from '../server.ts';
import type { WorkerPool } from '../worker-pool.ts';
import { missingControlTimeout } from './control-timeout.ts';
import type { PhpFpmFiles } from './edit-settings.ts';
import { addProbePool } from './probe-pool.ts';

const GLOBAL = 'global';
const IMAGE_PREFIX = '/usr/local';
const DEFAULT_MEMORY_LIMIT = '128M';

export function readPhpFpm(launch: Launch, image: Image): ServerFacts | Unseen {
  const read = readSettingsFiles(launch);
  if (read instanceof Unseen) return read;

  const server = { image, files: read.files };
  const sections = groupBy(read.entries, ({ section }) => section.toLowerCase());
  const controlTimeout = lastOf(sections.get(GLOBAL) ?? [], 'process_control_timeout');
  const memoryLimit = memoryLimitOf(launch, image.system.isKnown);
  // php-fpm refuses a pool without `pm`, so such a section is a stock one that the image dropped.
  const pools = [...sections]
    .filter(([name, settings]) => name !== GLOBAL && lastOf(settings, 'pm', 'pm.max_children'))
    .map(([, settings]) => poolOf(settings, memoryLimit, launch, server));
  if (pools.length === 0) return new Unseen('unreadable', 'the pools of php-fpm were not found');
  const missingTimeout = missingControlTimeout(controlTimeout, launch, server);
  return { shutdown: { deadlineSeconds: secondsIn(controlTimeout), missingTimeout }, pools };
}

/** Reads the main settings file, and all that it includes. */
export function readSettingsFiles(launch: Launch) {
  const given = optionValues(launch.argv, '-y', '--fpm-config').at(-1);
  const path = given ? resolvePath(launch.folder, given.value) : usualMainFileOf(launch);
  return path === undefined
    ? new Unseen('unreadable', 'the settings of php-fpm were not found')
    : settingsFrom(path, launch);
}

/** Finds php-fpm.conf where the official image, Debian or Alpine keeps it. */
function usualMainFileOf(launch: Launch): string | undefined {
  const version = programOf(launch).slice('php-fpm'.length);
  const folders = version
    ? [`/etc/php/${version}/fpm`, `/etc/php${version}`]
    : [`${IMAGE_PREFIX}/etc`, '/etc/php/*/fpm', '/etc/php*', '/etc'];
  return folders
    .flatMap((folder) => launch.files.glob(`${folder}/php-fpm.conf`))
    .find((path) => launch.files.has(path));
}

/** A section continues into and out of an included file, so a file needs no heading. */
function settingsFrom(mainFile: string, launch: Launch) {
  const prefix = optionValues(launch.argv, '-p', '--prefix').at(-1)?.value ?? IMAGE_PREFIX;
  const entries: IniEntry[] = [];
  const unreadableFiles: string[] = [];
  let section = GLOBAL;
  const files: { path: string; text: Text }[] = [];
  const inclusions = new Inclusions();

  function read(path: string, depth: number): void {
    const text = launch.files.read(path);
    if (!inclusions.admits(depth, text?.content.length)) return;
    // We would read a file with CR-only line ends as one line, and miss its settings.
    if (text && !/\r(?!\n)/.test(text.content)) files.push({ path, text });
    else unreadableFiles.push(path);
    for (const line of text ? iniLinesOf(text) : []) {
      if ('heading' in line) section = line.heading;
      else if (line.key !== 'include')
        entries.push({ ...line, ...evaluated(line, launch), section });
      else include(resolvePath(prefix, evaluated(line, launch).value), depth + 1);
    }
  }

  function include(pattern: string, depth: number): void {
    if (inclusions.exceededLimit) return;
    if (!isKnown(pattern)) unreadableFiles.push('a file that php-fpm includes');
    for (const path of unreadableFiles.length === 0 ? launch.files.glob(pattern) : [])
      read(path, depth);
  }

  read(mainFile, 0);
  if (inclusions.exceededLimit)
    return new Unseen('unreadable', `${mainFile} ${inclusions.exceededLimit}`);
  return unreadableFiles[0] === undefined ? { entries, files } : unreadable(unreadableFiles[0]);
}

/** PHP starts a comment at any semicolon, and fills in `${NAME}` and `${NAME:-default}`. */
function evaluated({ value, at }: Word, { environment }: Launch): Word {
  const filled = value
    .replace(/;.*/, '')
    .replaceAll(
      /\$\{(\w+)(?::-([^}]*))?\}/g,
      (_, name: string, byDefault = '') => environment.read(name) || String(byDefault),
    );
  return { value: filled.trim(), at };
}

function memoryLimitOf(launch: Launch, isComplete: boolean): Word | undefined {
  const { files, argv, at } = launch;
  const defined = optionValues(argv, '-d', '--define').findLast(({ value }) =>
    value.startsWith('memory_limit='),
  );
  if (defined) return { value: defined.value.replace(/.*=/, ''), at: defined.at };
  const usualMainFile = usualMainFileOf(launch);
  if (usualMainFile === undefined) return undefined;
  const entries = phpIniFilesOf(launch, posix.dirname(usualMainFile)).flatMap((path) => {
    const text = files.read(path);
    return text ? parseIni(text) : [{ section: '', key: 'memory_limit', value: UNKNOWN, at }];
  });
  const entry = lastOf(entries, 'memory_limit');
  if (entry) return evaluated(entry, launch);
  return isComplete ? { value: DEFAULT_MEMORY_LIMIT, at } : undefined;
}

/** Lists the ini files in the order in which PHP reads them. */
function phpIniFilesOf(
  { argv, environment, files, folder }: Launch,
  settingsFolder: string,
): string[] {
  const home = settingsFolder.startsWith(IMAGE_PREFIX) ? `${settingsFolder}/php` : settingsFolder;
  const given = optionValues(argv, '-c', '--php-ini').at(-1) ?? environment.get('PHPRC');
  const place = given ? resolvePath(folder, given.value) : home;
  const main =
    given && files.lookUp(place) !== 'folder'
      ? [place]
      : [`${place}/php.ini`].filter((path) => files.has(path));
  // An empty item of the list stands for the usual folder.
  const scanned = (environment.get('PHP_INI_SCAN_DIR')?.value ?? '')
    .split(':')
    .flatMap((each) => files.glob(resolvePath(folder, `${each || `${home}/conf.d`}/*.ini`)));
  return [...main, ...scanned];
}

function poolOf(
  settings: readonly IniEntry[],
  memoryLimit: Word | undefined,
  launch: Launch,
  server: PhpFpmFiles,
): WorkerPool {
  const name = settings[0]?.section ?? '';
  const addressesAt = (wanted: string) =>
    settings
      .filter(({ key }) => key === wanted)
      .map(({ value }) => addressOf(value.replaceAll('$pool', () => name)))
      .toReversed();
  const workers = lastOf(settings, 'pm.max_children');
  const ownLimit =
    lastOf(settings, 'php_admin_value[memory_limit]') ??
    lastOf(settings, 'php_value[memory_limit]');
  const bytes = bytesIn(ownLimit ?? memoryLimit);
  const ownPaths = {
    ping: lastOf(settings, 'ping.path')?.value,
    status: lastOf(settings, 'pm.status_path')?.value,
  };
  return {
    title: `php-fpm pool ${name}`,
    name,
    at: (workers ?? settings.at(-1) ?? launch).at,
    // Whether the official image's own `listen` overrules www.conf depends on its age.
    addresses: addressesAt('listen'),
    statusAddresses: addressesAt('pm.status_listen').slice(0, 1),
    speaksHttp: false,
    workers: wholeNumber(workers),
    memoryBytes: bytes && { ...bytes, setting: 'memory_limit' },
    probeRemedy: {
      help: 'answer liveness and readiness from pm.status_listen or from a small second pool',
      fix: (probe) => addProbePool(probe, ownPaths, server),
    },
  };
}

/** Parses a size such as "128M". Returns undefined for -1, which means no limit. */
function bytesIn(word: Word | undefined): Written<number> | undefined {
  const [, amount, unit = ''] = /^(\d+)([KMG]?)$/i.exec(word?.value ?? '') ?? [];
  const scale = 1024 ** ['', 'K', 'M', 'G'].indexOf(unit.toUpperCase());
  return word && amount ? { value: Number(amount) * scale, at: word.at } : undefined;
}
