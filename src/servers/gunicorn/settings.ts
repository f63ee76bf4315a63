import { unreadable, Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Launch } from '../../container/launch.ts';
import { optionValues, splitWords } from '../../container/options.ts';
import {
  isKnown,
  linesOf,
  placeOfLine,
  type Text,
  UNKNOWN,
  wholeNumber,
  type Word,
} from '../../container/text.ts';
import { addressOf } from '../address.ts';
import type { ServerFacts } from '../server.ts';
import type { WorkerPool } from '../worker-pool.ts';

const DEFAULT_FILE = 'gunicorn.conf.py';
const DEFAULT_ADDRESS = ':8000';
const DEFAULT_GRACEFUL_TIMEOUT = '30';
const TAKES_VALUE =
  /^-(?!-(preload|reload|reuse-port|capture-output|log-syslog|no-sendfile)$)[^=]*$/;

/** Returns every value in force for a setting, from flags or else from the file. */
type Settings = (name: string, ...shortFlags: string[]) => Word[];

export function readGunicorn(launch: Launch): ServerFacts | Unseen {
  const extra = launch.environment.get('GUNICORN_CMD_ARGS');
  const args = [...(extra ? splitWords(extra) : []), ...launch.argv];
  const file = settingsFileOf(args, launch);
  if (file instanceof Unseen) return file;
  const settings: Settings = (name, ...shortFlags) => {
    const flags = optionValues(args, `--${name.replaceAll('_', '-')}`, ...shortFlags);
    return flags.length > 0 || !file ? flags : assignedIn(file, name, launch);
  };

  const isSync = hasSyncWorkers(settings, args);
  if (isSync === undefined)
    return new Unseen(
      'set-at-run-time',
      "the class of gunicorn's workers is only decided when it runs",
    );
  const timeout = settings('graceful_timeout').at(-1);
  return {
    shutdown: {
      deadlineSeconds: wholeNumber(timeout ?? { value: DEFAULT_GRACEFUL_TIMEOUT, at: launch.at }),
    },
    pools: isSync ? [poolOf(settings, launch)] : [],
  };
}

/** Returns undefined if gunicorn has no settings file. */
function settingsFileOf(
  args: readonly Word[],
  { files, folder }: Launch,
): Text | Unseen | undefined {
  const given = optionValues(args, '-c', '--config').at(-1)?.value;
  const module = /^python:(.*)/.exec(given ?? '')?.[1];
  const name = module
    ? `${module.replaceAll('.', '/')}.py`
    : (given?.replace(/^file:/, '') ?? DEFAULT_FILE);
  const path = resolvePath(folder, name);
  if (given === undefined && !files.has(path)) return undefined;
  return files.read(path) ?? unreadable(name.replaceAll(UNKNOWN, '…'));
}

function hasSyncWorkers(settings: Settings, args: readonly Word[]): boolean | undefined {
  const workerClass = settings('worker_class', '-k').at(-1)?.value ?? 'sync';
  const threads = settings('threads').at(-1)?.value ?? '1';
  if (isKnown(workerClass) && !/^(sync|.*SyncWorker)$/.test(workerClass)) return false;
  // More than one thread turns sync workers into gthread ones.
  if (Number(threads) > 1) return false;
  // An unknown word that is not the value of a flag may be any flags, as in `gunicorn $OPTIONS`.
  const hidesFlags = args.some(
    ({ value }, index) => value === UNKNOWN && !TAKES_VALUE.test(args[index - 1]?.value ?? ''),
  );
  return isKnown(workerClass) && isKnown(threads) && !hidesFlags ? true : undefined;
}

function poolOf(settings: Settings, launch: Launch): WorkerPool {
  const { environment, at } = launch;
  const workers = settings('workers', '-w').at(-1) ??
    environment.get('WEB_CONCURRENCY') ?? { value: environment.isOpen ? UNKNOWN : '1', at };
  return {
    title: "gunicorn's pool of sync workers",
    at: workers.at,
    addresses: addressesOf(settings('bind', '-b'), launch),
    speaksHttp: true,
    workers: wholeNumber(workers),
    hasMetrics:
      settings('statsd_host').length > 0 ||
      environment.get('PROMETHEUS_MULTIPROC_DIR') !== undefined,
  };
}

function addressesOf(binds: readonly Word[], { environment }: Launch): WorkerPool['addresses'] {
  const isHostAlone = /^(0|localhost|\d+(\.\d+){3})$/;
  if (binds.length > 0)
    return binds.map(({ value }) => (isHostAlone.test(value) ? DEFAULT_ADDRESS : addressOf(value)));
  const port = environment.get('PORT');
  if (port) return [addressOf(port.value)];
  return environment.isOpen ? [DEFAULT_ADDRESS, undefined] : [DEFAULT_ADDRESS];
}

/** Reads a setting from the Python file. Only literals and environment variables are known. */
function assignedIn(file: Text, name: string, { environment }: Launch): Word[] {
  const assignment = new RegExp(`^(\\s*)${name}\\s*(?::[^=]*)?=([^#]*)`);
  const line = linesOf(file).findLast(({ content }) => assignment.test(content));
  if (!line) {
    const mayAssign = new RegExp(
      `^\\s*(from\\s.*\\simport\\b.*(\\*|\\b${name}\\b)|[\\w, ]*\\b${name}\\b[\\w, ]*=)`,
    );
    const other = linesOf(file).find(({ content }) => mayAssign.test(content));
    return other ? [{ value: UNKNOWN, at: placeOfLine(other) }] : [];
  }
  const [, indent, written = ''] = assignment.exec(line.content) ?? [];
  const expression = written.trim().replace(/^int\((.*)\)$/, '$1');
  const [, variable, byDefault = ''] =
    /^(?:os\.)?(?:getenv|environ\.get)\(["'](\w+)["'],([^()]*)\)$/.exec(expression) ?? [];
  const value = variable
    ? (environment.read(variable) ?? literalIn(byDefault))
    : literalIn(expression);
  // An indented assignment is inside a condition.
  return [{ value: indent ? UNKNOWN : value, at: placeOfLine(line) }];
}

function literalIn(expression: string): string {
  const [, number, text] = /^(?:(\d+)|\[?["']([^"']*)["']\]?)$/.exec(expression.trim()) ?? [];
  return number ?? text ?? UNKNOWN;
}
