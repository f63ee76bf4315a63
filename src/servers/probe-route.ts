import { unique } from '../base/collections.ts';
import { isKnown } from '../container/text.ts';
import type { Probe } from '../kube/pods/probe.ts';
import { addressOf, defaultPortOf } from './address.ts';
import type { HttpProxy, HttpRequest, ProxyAnswer, UpstreamAnswer } from './http-proxy.ts';
import { hostOf } from './nginx/request.ts';
import { type Call, callsOf } from './probe-calls.ts';
import { type ContainerContents, workerPoolsOf } from './program.ts';
import type { PoolRoute, WorkerPool } from './worker-pool.ts';

/** "clear": it needs none of the workers. "unknown": we cannot tell where it goes. */
export type ProbeRoute = PoolRoute | 'clear' | 'unknown';

const MOST_HOPS = 4;
const MOST_UPSTREAMS = 4;
const USERS_PATHS = ['/', '/index.php'];
/** Beside a larger pool, one of this size is there for probes and status pages. */
const SPARE_POOL_WORKERS = 2;

/** The servers of one pod, which share its network. */
export class PodServers {
  readonly #pools: readonly WorkerPool[];
  readonly #proxies: readonly HttpProxy[];

  /** @param servicePorts Where Services send traffic, if any do. */
  constructor(
    containers: readonly ContainerContents[],
    private readonly servicePorts: readonly number[] = [],
  ) {
    this.#pools = containers.flatMap(({ programs }) => workerPoolsOf(programs));
    this.#proxies = containers
      .flatMap(({ programs }) => programs)
      .flatMap(({ facts }) => facts?.proxy ?? []);
  }

  /**
   * Whether a probe waits for the same workers as users' requests do.
   * @param own What runs in the probe's container.
   */
  routeOfProbe(probe: Probe, own: ContainerContents | undefined): ProbeRoute {
    if (this.#pools.length === 0)
      return this.#needsWorkersElsewhere(probe, own) ? 'unknown' : 'clear';
    return worstOf(callsOf(probe, own).map((call) => this.#ifShared(this.#routeOfCall(call, own))));
  }

  /** A proxy may pass the probe to a pool that we do not see, such as php-fpm in another pod. */
  #needsWorkersElsewhere(probe: Probe, own: ContainerContents | undefined): boolean {
    if (this.#proxies.length === 0) return false;
    return callsOf(probe, own).some((call) => {
      const answer = call.type === 'http' ? this.#answerTo(call.request) : undefined;
      return answer?.by === 'upstream' && answer.pass.protocol === 'workers';
    });
  }

  #ifShared(route: ProbeRoute): ProbeRoute {
    if (typeof route === 'string' || this.#pools.length === 1) return route;
    const busy = this.#poolsOfUsers();
    if (busy.length === 0) return 'unknown';
    return busy.includes(route.pool) ? route : 'clear';
  }

  #poolsOfUsers(): WorkerPool[] {
    const { servicePorts } = this;
    const doors = this.#proxies
      .flatMap((proxy) => proxy.entrances())
      .filter(({ port }) => servicePorts.length === 0 || servicePorts.includes(port));
    const routes = [
      ...doors.flatMap((door) =>
        USERS_PATHS.map((path) => this.#routeOfHttp({ ...door, path }, true)),
      ),
      ...servicePorts.map((port) => this.#routeTo(`:${port}`)),
    ];
    const reached = routes.flatMap((route) => (typeof route === 'string' ? [] : route.pool));
    const candidates = routes.length > 0 ? reached : this.#pools;
    const large = candidates.filter(
      ({ workers }) => (workers?.value ?? Infinity) > SPARE_POOL_WORKERS,
    );
    return large.length > 0 ? large : [...candidates];
  }

  #routeOfCall(call: Call, own: ContainerContents | undefined): ProbeRoute {
    if (call.type === 'fastcgi') return this.#routeOfFastCgi(call.address);
    if (call.type !== 'http') return call.type === 'none' ? 'clear' : 'unknown';
    const { request, followsRedirects } = call;
    const isTaken = this.#answerTo(request) ?? this.#poolAt(`:${request.port}`);
    return isTaken ? this.#routeOfHttp(request, followsRedirects) : routeToUnlistedPort(own);
  }

  /** Where one end hangs on a variable and there is only one listener, that is where it goes. */
  #routeOfFastCgi(written: string): ProbeRoute {
    const address = addressOf(written);
    const [pool, ...others] = this.#pools;
    if (!pool || others.length > 0 || pool.speaksHttp || pool.statusAddresses?.length)
      return this.#routeTo(address);
    const mayMatch =
      !isKnown(written) || (address !== undefined && pool.addresses[0] === undefined);
    return mayMatch ? { pool, passes: [] } : this.#routeTo(address);
  }

  #routeOfHttp(request: HttpRequest, followsRedirects: boolean, hops = 0): ProbeRoute {
    if (hops > MOST_HOPS) return 'unknown';
    const answer = this.#answerTo(request);
    const onward = (next: HttpRequest) => this.#routeOfHttp(next, followsRedirects, hops + 1);
    switch (answer?.by) {
      case undefined: {
        const pool = this.#poolAt(`:${request.port}`);
        return pool?.speaksHttp ? { pool, passes: [] } : 'unknown';
      }
      case 'itself':
        // A probe that always fails would not be in use, so we have missed something.
        return answer.status < 400 ? 'clear' : 'unknown';
      case 'redirect': {
        const next = followsRedirects ? redirected(request, answer.target) : 'clear';
        return typeof next === 'string' ? next : onward(next);
      }
      case 'upstream':
        return this.#routeOfPass(answer, onward);
      default:
        return 'unknown';
    }
  }

  #routeOfPass(
    { pass, servers, path }: UpstreamAnswer,
    onward: (next: HttpRequest) => ProbeRoute,
  ): ProbeRoute {
    const routes = unique(servers)
      .slice(0, MOST_UPSTREAMS)
      .map((server) => {
        if (pass.protocol !== 'http') return this.#routeOfFastCgi(server);
        const address = addressOf(server);
        if (!address?.startsWith(':')) return this.#routeTo(address);
        return onward({ port: Number(address.slice(1)), path, isLocal: true });
      });
    const route = routes.length > 0 ? worstOf(routes) : 'unknown';
    return typeof route === 'string' ? route : { ...route, passes: [pass, ...route.passes] };
  }

  #answerTo(request: HttpRequest): ProxyAnswer | undefined {
    const answers = this.#proxies.flatMap((proxy) => proxy.answerTo(request) ?? []);
    return answers.find(({ by }) => by !== 'unknown') ?? answers[0];
  }

  #routeTo(address: string | undefined): ProbeRoute {
    if (address === undefined) return 'unknown';
    if (this.#pools.some(({ statusAddresses }) => statusAddresses?.includes(address)))
      return 'clear';
    const pool = this.#poolAt(address);
    return pool ? { pool, passes: [] } : 'unknown';
  }

  #poolAt(address: string): WorkerPool | undefined {
    return (
      this.#pools.find(({ addresses }) => addresses[0] === address) ??
      this.#pools.find(({ addresses }) => addresses.includes(address))
    );
  }
}

function worstOf(routes: readonly ProbeRoute[]): ProbeRoute {
  const shared = routes.find((route) => typeof route === 'object');
  return shared ?? (routes.includes('unknown') ? 'unknown' : 'clear');
}

/** A container's only server answers its probe, though we do not know on which port it listens. */
function routeToUnlistedPort(own: ContainerContents | undefined): ProbeRoute {
  const programs = own?.programs ?? [];
  if (programs.length > 0 && programs.every(({ reader }) => reader?.role === 'application'))
    return 'clear';
  const [pool, ...others] = workerPoolsOf(programs);
  const isAlone = others.length === 0 && programs.every(({ facts }) => facts?.pools.length);
  return pool?.speaksHttp && pool.addresses.includes(undefined) && isAlone
    ? { pool, passes: [] }
    : 'unknown';
}

/** The kubelet follows a redirect to the same host, and takes any other for success. */
function redirected(request: HttpRequest, target: string): HttpRequest | 'clear' | 'unknown' {
  if (target.startsWith('/')) return isKnown(target) ? { ...request, path: target } : 'unknown';
  const [, scheme, host, port, path] = /^([^:/]*):\/\/([^:/]*)(?::(\d+))?(.*)$/s.exec(target) ?? [];
  if (host === undefined || !isKnown(host)) return 'unknown';
  if (host.toLowerCase() !== hostOf(request)) return 'clear';
  return isKnown(target)
    ? { ...request, port: Number(port ?? defaultPortOf(scheme)), path: path || '/' }
    : 'unknown';
}
