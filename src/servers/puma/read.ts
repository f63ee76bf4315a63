import { unreadable, Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import type { Launch } from '../../container/launch.ts';
import { mayHideFlags, optionValues } from '../../container/options.ts';
import { UNKNOWN, wholeNumber, type Word } from '../../container/text.ts';
import { addressOf } from '../address.ts';
import { commandOf } from '../ruby/commands.ts';
import { databasePoolsOf } from '../ruby/database-pools.ts';
import { gemsOf, hasApplication, rackServerAmong } from '../ruby/gems.ts';
import { rubyFile } from '../ruby/sources.ts';
import type { ServerFacts, ServerSetting } from '../server.ts';
import { slotsOf } from '../worker-pool.ts';
import { type PumaFile, pumaFileOf } from './settings.ts';
import { shutdownOf } from './shutdown.ts';

const SWITCHES = /^(-[qv]|--(preload|quiet|log-requests|early-hints|prune-bundler|no-config))$/;
const METRICS_GEMS =
  /^(yabeda-puma-plugin|puma-metrics|puma-plugin-(statsd|telemetry)|prometheus_exporter)$/;

/** What a framework tells Rack, which then picks a server and starts it. */
export interface RackStart {
  readonly server: Word | undefined;
  readonly port: Word | undefined;
  /** The port if neither the framework's options, puma's file nor PORT give one. */
  readonly defaultPort: string;
}

/** @param rack How a framework starts puma. By default the command says that. */
export async function readPuma(
  launch: Launch,
  image: Image,
  stopSignal: string,
  rack = rackStartOf(launch),
): Promise<ServerFacts | Unseen> {
  const { environment, at } = launch;
  const { argv } = commandOf(launch);
  const gems = await gemsOf(launch);
  const server = rack ? (rack.server?.value ?? rackServerAmong(gems)) : 'puma';
  // WEBrick starts a thread for each connection, and waits for them however it is stopped.
  if (server === 'webrick') return { shutdown: {}, pools: [] };
  if (server !== 'puma')
    return new Unseen('not-understood', 'the server that Rack starts is not known to be puma');
  if (mayHideFlags(argv, SWITCHES))
    return new Unseen('set-at-run-time', "puma's options are only decided when it runs");

  const flags = (...names: string[]) => (rack ? [] : optionValues(argv, ...names));
  const variable = (...names: string[]) =>
    names.map((name) => environment.get(name)).find((word) => word?.value);
  const byDefault = (value: string) => ({ value: environment.isOpen ? UNKNOWN : value, at });
  const rackEnv =
    optionValues(argv, '-e', '-E', '--environment', '--env').at(-1) ??
    variable('APP_ENV', 'RACK_ENV', 'RAILS_ENV') ??
    byDefault('development');
  const given = argv.some(({ value }) => value === '--no-config')
    ? '-'
    : flags('-C', '--config').at(-1)?.value;
  const file = await pumaFileOf(launch, given, rackEnv.value);
  if (file instanceof Unseen) return file;
  if (!file.root && !given && !hasApplication(launch, image)) return unreadable('config/puma.rb');

  const workers =
    flags('-w', '--workers').at(-1) ??
    file.last('workers') ??
    variable('WEB_CONCURRENCY') ??
    byDefault('0');
  const major = Number.parseInt(gems.get('puma') ?? '', 10);
  const threads =
    flags('-t', '--threads').at(-1) ??
    file.last('threads') ??
    variable('PUMA_MAX_THREADS', 'MAX_THREADS') ??
    byDefault(major < 5 ? '16' : '5');
  const slots = slotsOf(workers, { ...threads, value: threads.value.replace(/.*:/, '') });
  const port = rack?.port ? [rack.port] : flags('-p', '--port', '-b', '--bind');
  const addresses = addressesOf(port, file, launch, rack);
  const keepsConnections = !file.isOff('enable_keep_alives') && !file.isOff('queue_requests');
  const rackup = await rubyFile(launch, resolvePath(launch.folder, 'config.ru'));
  const roots = [file.root, rackup instanceof Unseen ? undefined : rackup].filter(
    (root) => root !== undefined,
  );
  // Behind a proxy of its own, puma's connections are not those of its clients.
  const facesClients = keepsConnections && !launch.proxiedFrom;
  return {
    shutdown: shutdownOf(
      { file, roots, workers, keepsConnections: facesClients },
      launch,
      image,
      stopSignal,
    ),
    pools: [
      {
        title: "puma's pool of threads",
        at: (slots ?? threads).at,
        addresses,
        speaksHttp: true,
        workers: slots,
        hasMetrics: [...gems.keys()].some((name) => METRICS_GEMS.test(name)),
      },
    ],
    databasePools: await databasePoolsOf(launch),
    concurrency: {
      processes: wholeNumber(workers),
      threads: Number(threads.value.replace(/.*:/, '')) || undefined,
    },
    keepAliveSeconds: facesClients ? keepAliveOf(file, major, launch) : undefined,
  };
}

function rackStartOf(launch: Launch): RackStart | undefined {
  const { name, argv } = commandOf(launch);
  if (name === 'puma') return undefined;
  const isRails = name === 'rails';
  return {
    server: optionValues(argv, ...(isRails ? ['-u', '--using'] : ['-s', '--server'])).at(-1),
    // Rails counts PORT as the user's own option, which goes before puma's file.
    port:
      optionValues(argv, '-p', '--port').at(-1) ??
      (isRails ? launch.environment.get('PORT') : undefined),
    defaultPort: isRails ? '3000' : '9292',
  };
}

function addressesOf(
  given: readonly Word[],
  file: PumaFile,
  { environment, proxiedFrom }: Launch,
  rack: RackStart | undefined,
): (string | undefined)[] {
  const written = given.length > 0 ? given : [...file.all('port'), ...file.all('bind')];
  const byDefault = [environment.get('PORT')?.value ?? rack?.defaultPort ?? '9292'];
  const own = written.length > 0 ? written.map(({ value }) => value) : byDefault;
  return [...own, ...(proxiedFrom ? [proxiedFrom] : [])].map((each) =>
    addressOf(each.replace(/\?.*/, '')),
  );
}

/** The default rose from 20 s to 65 s in puma 7, so it is known only with a locked version. */
function keepAliveOf(
  file: PumaFile,
  major: number,
  { environment, at }: Launch,
): ServerSetting | undefined {
  const written =
    file.last('persistent_timeout') ??
    (major >= 7 ? environment.get('PUMA_PERSISTENT_TIMEOUT') : undefined);
  if (!written && Number.isNaN(major)) return undefined;
  const seconds = wholeNumber(written ?? { value: major >= 7 ? '65' : '20', at });
  return seconds && { ...seconds, name: 'persistent_timeout', isDefault: !written };
}
