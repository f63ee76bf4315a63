import { Unseen } from '../../base/unseen.ts';
import type { Image } from '../../container/image.ts';
import type { Launch } from '../../container/launch.ts';
import { isKnown, UNKNOWN, wholeNumber, type Word } from '../../container/text.ts';
import { addressOf } from '../address.ts';
import { connectionsIn } from '../python/connections.ts';
import { recipeFor } from '../recipe.ts';
import {
  RESETS_IDLE,
  type ServerFacts,
  type ServerSetting,
  type ShutdownFault,
} from '../server.ts';
import { needsSigterm } from '../stop-signal.ts';
import { slotsOf, type WorkerPool } from '../worker-pool.ts';
import { applicationOf } from './application.ts';
import { delayIn, retiresConnections } from './hooks.ts';
import { type GunicornSettings, settingsOf } from './settings.ts';

const DEFAULT_ADDRESS = ':8000';
const DEFAULT_GRACEFUL_TIMEOUT = '30';
const DEFAULT_KEEP_ALIVE = '2';
const UNDECIDED = new Unseen(
  'set-at-run-time',
  "the class of gunicorn's workers is only decided when it runs",
);

/** `greenlets` are the workers of gevent and eventlet. A `loop` is an event loop such as uvicorn's. */
type WorkerKind = 'sync' | 'threads' | 'greenlets' | 'loop';

export async function readGunicorn(
  launch: Launch,
  image: Image,
  stopSignal: string,
): Promise<ServerFacts | Unseen> {
  const settings = await settingsOf(launch);
  if (settings instanceof Unseen) return settings;
  const kind = workerKindOf(settings);
  if (kind instanceof Unseen) return kind;
  const timeout = settings.all('graceful_timeout').at(-1);
  const deadline = wholeNumber(timeout ?? { value: DEFAULT_GRACEFUL_TIMEOUT, at: launch.at });
  // Sync workers close each connection after one response.
  const keepAlive = kind === 'sync' ? undefined : keepAliveOf(settings, launch);
  const addresses = addressesOf(settings, launch);

  const faults: ShutdownFault[] = [];
  const signalOutcome = outcomeOfSignal(stopSignal, kind);
  if (signalOutcome) faults.push(needsSigterm(signalOutcome, stopSignal, launch, image));
  else if (deadline?.value === 0) faults.push(noTimeToFinish(deadline));
  else if (keepAlive && kind !== 'loop' && !retiresConnections(settings))
    faults.push(resetsIdle(keepAlive));
  return {
    shutdown: {
      ...delayIn(settings),
      deadlineSeconds: deadline,
      isDeadlineDefault: !timeout,
      faults,
    },
    pools: kind === 'sync' || kind === 'threads' ? [poolOf(kind, addresses, settings, launch)] : [],
    ...connectionsIn(await applicationOf(settings, launch, image)),
    concurrency: {
      processes: wholeNumber(workersOf(settings, launch)),
      threads:
        kind === 'sync' || kind === 'threads'
          ? Number(settings.all('threads').at(-1)?.value ?? 1) || undefined
          : undefined,
    },
    keepAliveSeconds: keepAlive,
    speaksHttpOn: (port) => addresses.includes(`:${port}`),
  };
}

function workerKindOf(settings: GunicornSettings): WorkerKind | Unseen {
  const workerClass = settings.all('worker_class', '-k').at(-1)?.value ?? 'sync';
  const threads = settings.all('threads').at(-1)?.value ?? '1';
  if (!isKnown(workerClass)) return UNDECIDED;
  if (/gevent|eventlet/i.test(workerClass)) return 'greenlets';
  if (/gthread/.test(workerClass)) return 'threads';
  if (/uvicorn|tornado|aiohttp|asgi/i.test(workerClass)) return 'loop';
  if (!/^((egg:gunicorn#)?sync|.*SyncWorker)$/.test(workerClass))
    return new Unseen('not-understood', "gunicorn's workers are of a class that we do not know");
  // More than one thread turns sync workers into gthread ones.
  if (Number(threads) > 1) return 'threads';
  return isKnown(threads) && !settings.mayHideFlags ? 'sync' : UNDECIDED;
}

/** Returns what goes wrong on a signal, or undefined if requests are finished. */
function outcomeOfSignal(signal: string, kind: WorkerKind): string | undefined {
  if (/^(HUP|USR[12]|WINCH|TTIN|TTOU)$/.test(signal))
    return `gunicorn does not stop on SIG${signal}, and is killed when the grace period ends`;
  // A gthread worker is told to quit too, but Python waits for its threads before it exits.
  return /^(INT|QUIT)$/.test(signal) && kind !== 'threads'
    ? `gunicorn takes SIG${signal} as an order not to wait for its requests`
    : undefined;
}

function noTimeToFinish({ at }: Pick<ShutdownFault, 'at'>): ShutdownFault {
  return {
    type: 'cuts-work',
    outcome: 'gunicorn kills its workers in the middle of their requests',
    at,
    label: 'gives workers no time to finish',
    help: 'set graceful_timeout to a few seconds less than the grace period',
  };
}

function resetsIdle({ at }: ServerSetting): ShutdownFault {
  return {
    ...RESETS_IDLE,
    at,
    label: 'keeps connections alive, and closes them without notice',
    help: `put off SIGTERM in when_ready, and close connections in pre_request meanwhile: ${recipeFor('gunicorn')}`,
  };
}

function keepAliveOf(settings: GunicornSettings, { at }: Launch): ServerSetting | undefined {
  const written = settings.all('keepalive', '--keep-alive').at(-1);
  const seconds = wholeNumber(written ?? { value: DEFAULT_KEEP_ALIVE, at });
  if (!seconds?.value || (!written && settings.mayHideFlags)) return undefined;
  return { ...seconds, name: '--keep-alive', isDefault: !written };
}

function workersOf(settings: GunicornSettings, { environment, at }: Launch): Word {
  return (
    settings.all('workers', '-w').at(-1) ??
    environment.get('WEB_CONCURRENCY') ?? {
      value: environment.isOpen || settings.mayHideFlags ? UNKNOWN : '1',
      at,
    }
  );
}

function poolOf(
  kind: WorkerKind,
  addresses: WorkerPool['addresses'],
  settings: GunicornSettings,
  launch: Launch,
): WorkerPool {
  const { environment, at } = launch;
  const workers = workersOf(settings, launch);
  const slots = slotsOf(workers, settings.all('threads').at(-1) ?? { value: '1', at });
  return {
    title: `gunicorn's pool of ${kind === 'sync' ? 'sync workers' : 'threads'}`,
    at: (slots ?? workers).at,
    addresses,
    speaksHttp: true,
    workers: slots,
    hasMetrics:
      settings.all('statsd_host').length > 0 ||
      environment.get('PROMETHEUS_MULTIPROC_DIR') !== undefined,
  };
}

function addressesOf(settings: GunicornSettings, { environment }: Launch): WorkerPool['addresses'] {
  const binds = settings.all('bind', '-b');
  const isHostAlone = /^(0|localhost|\d+(\.\d+){3})$/;
  if (binds.length > 0)
    return binds.map(({ value }) => (isHostAlone.test(value) ? DEFAULT_ADDRESS : addressOf(value)));
  const port = environment.get('PORT');
  if (port) return [addressOf(port.value)];
  return environment.isOpen ? [DEFAULT_ADDRESS, undefined] : [DEFAULT_ADDRESS];
}
