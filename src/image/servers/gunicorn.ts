import { resolvePath } from '../files.ts';
import { optionValues, splitWords } from '../options.ts';
import type { Launch } from '../shell/state.ts';
import { linesOf, placeOfLine, type Text, UNKNOWN, wholeNumber, type Word } from '../text.ts';
import { addressOf, type Server } from './server.ts';

const DEFAULT_FILE = 'gunicorn.conf.py';

export function readGunicorn(launch: Launch): Server | string {
  const { environment, files, folder, at } = launch;
  const extra = environment.get('GUNICORN_CMD_ARGS');
  const args = [...(extra ? splitWords(extra) : []), ...launch.argv];
  const named = optionValues(args, '-c', '--config')
    .at(-1)
    ?.value.replace(/^file:/, '');
  const file = files.read(
    resolvePath(
      folder,
      named?.replace(/^python:(.*)/, (_, module: string) => `${module.replaceAll('.', '/')}.py`) ??
        DEFAULT_FILE,
    ),
  );
  if (named !== undefined && !file) return `${named} was not found`;
  const setting = (name: string, ...short: string[]) =>
    optionValues(args, `--${name.replaceAll('_', '-')}`, ...short).at(-1) ??
    (file && assignedIn(file, name, launch));

  const workerClass = setting('worker_class', '-k')?.value ?? 'sync';
  // More than one thread turns sync workers into gthread ones.
  const isSync =
    /^(sync|.*SyncWorker)$/.test(workerClass) && (setting('threads')?.value ?? '1') === '1';
  const workers = setting('workers', '-w') ??
    environment.get('WEB_CONCURRENCY') ?? { value: environment.isOpen ? UNKNOWN : '1', at };
  const binds = optionValues(args, '-b', '--bind');
  const port = environment.get('PORT')?.value ?? '8000';
  const pool = {
    title: "gunicorn's pool of sync workers",
    at: workers.at,
    addresses: (binds.length > 0 ? binds : [setting('bind') ?? { value: port }]).map(({ value }) =>
      addressOf(/^(0|[\d.]{7,})$/.test(value) ? ':8000' : value),
    ),
    speaksHttp: true,
    workers: wholeNumber(workers),
    hasMetrics:
      setting('statsd_host') !== undefined ||
      environment.get('PROMETHEUS_MULTIPROC_DIR') !== undefined,
  };
  return {
    type: 'gunicorn',
    deadlineSeconds: wholeNumber(setting('graceful_timeout') ?? { value: '30', at }),
    pools: isSync ? [pool] : [],
  };
}

/** A setting in gunicorn's Python file: a literal, a variable of the environment, or unknown. */
function assignedIn(file: Text, name: string, { environment }: Launch): Word | undefined {
  const assignment = new RegExp(`^(\\s*)${name}\\s*(?::[^=]*)?=([^#]*)`);
  const line = linesOf(file).findLast(({ content }) => assignment.test(content));
  const [, indent, written = ''] = assignment.exec(line?.content ?? '') ?? [];
  if (!line) return undefined;
  const expression = written.trim().replace(/^int\((.*)\)$/, '$1');
  const [, variable, byDefault = ''] =
    /^os\.(?:getenv|environ\.get)\(["'](\w+)["'],\s*([^()]*)\)$/.exec(expression) ?? [];
  const literal = /^(?:(\d+)|\[?["']([^"']*)["']\]?)$/.exec(variable ? byDefault : expression);
  const value =
    (variable && environment.read(variable)) || (literal?.[1] ?? literal?.[2] ?? UNKNOWN);
  // An indented assignment is inside a condition.
  return { value: indent ? UNKNOWN : value, at: placeOfLine(line) };
}
