import type { Probe } from '../kube/probe.ts';
import type { Locatable } from '../source/source-file.ts';
import type { Contents } from './contents.ts';
import { answerTo, type HttpRequest } from './nginx/route.ts';
import { optionValues } from './options.ts';
import { addressOf, type Pool, type Server } from './servers/server.ts';
import { type Launch, programOf } from './shell/state.ts';

/** The way of a request to the workers that answer it. */
export interface PoolRoute {
  readonly pool: Pool;
  /** The lines of nginx's settings that pass it on. */
  readonly passes: readonly Locatable[];
}

const MOST_HOPS = 4;

/** The servers of one pod, which share its network. */
export class PodServers {
  readonly #servers: readonly Server[];
  readonly pools: readonly Pool[];

  constructor(containers: readonly Contents[]) {
    this.#servers = containers.flatMap(({ programs }) =>
      programs.flatMap(({ server }) => server ?? []),
    );
    this.pools = this.#servers.flatMap(({ pools = [] }) => pools);
  }

  /** @param own What runs in the probe's container. */
  routeOfProbe({ handler, field }: Probe, own: Contents | undefined): PoolRoute | undefined {
    if (handler?.type === 'http' && handler.port !== undefined) {
      const headers = field.get('httpGet', 'httpHeaders').items();
      const host = headers
        .find((each) => each.get('name').text()?.toLowerCase() === 'host')
        ?.get('value')
        .text();
      return this.#routeOf({ port: handler.port, path: handler.path, host });
    }
    const commands =
      handler?.type === 'exec'
        ? own?.commandsIn(handler.command.map((value) => ({ value, at: field })))
        : [];
    return commands?.map((command) => this.#routeOfCommand(command)).find(Boolean);
  }

  /** Whether users' requests go to a pool too: it is the only one, or one of these ports leads to it. */
  takesTraffic(pool: Pool, ports: readonly number[]): boolean {
    if (this.pools.length === 1) return true;
    const reached = ports.flatMap((port) => [
      this.#poolAt(`:${port}`),
      ...['/', '/index.php'].map((path) => this.#routeOf({ port, path })?.pool),
    ]);
    return reached.includes(pool);
  }

  #routeOfCommand(command: Launch): PoolRoute | undefined {
    const program = programOf(command);
    const direct = (written: string | undefined) => {
      const pool = this.#poolAt(addressOf(written ?? ''));
      return pool && { pool, passes: [] };
    };
    if (program === 'cgi-fcgi') return direct(optionValues(command.argv, '-connect')[0]?.value);
    if (program === 'php-fpm-healthcheck')
      return direct(command.environment.get('FCGI_CONNECT')?.value ?? 'localhost:9000');
    const url = /^(curl|wget)$/.test(program)
      ? command.argv.map(({ value }) => LOCAL_URL.exec(value)).find(Boolean)
      : undefined;
    return url
      ? this.#routeOf({ host: url[1], port: Number(url[2] ?? 80), path: url[3] ?? '/' })
      : undefined;
  }

  #routeOf(request: HttpRequest, hops = 0): PoolRoute | undefined {
    const answer = this.#servers
      .map((server) => (server.type === 'nginx' ? answerTo(request, server.config) : undefined))
      .find(Boolean);
    if (!answer) {
      const pool = this.#poolAt(`:${request.port}`) ?? this.#onlyHttpPool();
      return pool?.speaksHttp ? { pool, passes: [] } : undefined;
    }
    if (answer.by !== 'upstream' || hops > MOST_HOPS) return undefined;
    const address = addressOf(answer.servers[0]?.value ?? '');
    const pool = this.#poolAt(address);
    const isHttp = answer.pass.name === 'proxy_pass' && address?.startsWith(':');
    const onward = pool
      ? { pool, passes: [] }
      : isHttp
        ? this.#routeOf({ port: Number(address?.slice(1)), path: request.path }, hops + 1)
        : undefined;
    return onward && { ...onward, passes: [answer.pass.at, ...onward.passes] };
  }

  #poolAt(address: string | undefined): Pool | undefined {
    if (address === undefined || this.pools.some(({ statusAddress }) => statusAddress === address))
      return undefined;
    return (
      this.pools.find(({ addresses }) => addresses[0] === address) ??
      this.pools.find(({ addresses }) => addresses.includes(address))
    );
  }

  /** A lone server whose port comes from a variable that we do not have. */
  #onlyHttpPool(): Pool | undefined {
    const [pool] = this.pools;
    return this.#servers.length === 1 && pool?.addresses.every((address) => address === undefined)
      ? pool
      : undefined;
  }
}

const LOCAL_URL = /^(?:https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(?::(\d+))?(\/\S*)?$/;
