import { isKnown } from '../../container/text.ts';
import type { HttpRequest } from '../http-proxy.ts';
import { type Directive, named } from './parse.ts';
import { hostOf, matchPattern, Undecided } from './request.ts';

interface Listener {
  readonly server: Directive;
  readonly port: number;
  readonly reach: 'loopback' | 'ipv4' | 'ipv6';
  readonly isDefault: boolean;
}

const DEFAULT_PORT = 80;

/** Picks the `server` for a request by address and port, then by Host, then the default. */
export function serverFor(http: readonly Directive[], request: HttpRequest): Directive | undefined {
  const onPort = listenersIn(http).filter(({ port }) => port === request.port);
  // Servers on a specific address hide those on all addresses. IPv4 is preferred to IPv6.
  const listeners =
    [...(request.isLocal ? ['loopback'] : []), 'ipv4', 'ipv6']
      .map((wanted) => onPort.filter(({ reach }) => reach === wanted))
      .find(({ length }) => length > 0) ?? [];
  const servers = listeners.map(({ server }) => server);
  const byName = serverNamed(hostOf(request), servers);
  const byDefault = listeners.find(({ isDefault }) => isDefault)?.server;
  const isSettled = byName ?? (request.headers?.has('host') ? undefined : byDefault);
  if (!isSettled && mayHaveOtherListeners(http)) throw new Undecided();
  return byName ?? byDefault ?? servers[0];
}

/** Returns a request for each site that can be reached from outside the pod. */
export function entrancesOf(http: readonly Directive[]): Omit<HttpRequest, 'path'>[] {
  return listenersIn(http)
    .filter(({ reach }) => reach !== 'loopback')
    .map(({ server, port }) => {
      const host = namesOf(server).find((name) => /^[\w.-]+$/.test(name));
      return { port, headers: new Map(host === undefined ? [] : [['host', host]]) };
    });
}

function listenersIn(http: readonly Directive[]): Listener[] {
  return named(http, 'server').flatMap((server) => {
    const listens = named(server.block, 'listen').map(({ args }) => args);
    return (listens.length > 0 ? listens : [['*']])
      .filter(([address = '']) => isKnown(address) && !address.startsWith('unix:'))
      .map(([address = '', ...flags]) => ({
        server,
        port: Number(/(?:^|:)(\d+)$/.exec(address)?.[1] ?? DEFAULT_PORT),
        reach: reachOf(address),
        isDefault: flags.includes('default_server') || flags.includes('default'),
      }));
  });
}

function reachOf(address: string): Listener['reach'] {
  if (/^(localhost|127\.|\[::1\])/.test(address)) return 'loopback';
  return address.startsWith('[') ? 'ipv6' : 'ipv4';
}

function mayHaveOtherListeners(http: readonly Directive[]): boolean {
  const listens = named(http, 'server').flatMap(({ block }) => named(block, 'listen'));
  return named(http, 'include').length > 0 || listens.some(({ args }) => !isKnown(args[0] ?? ''));
}

function namesOf({ block }: Directive): string[] {
  return named(block, 'server_name').flatMap(({ args }) => args);
}

/** Tries the exact name, the longest `*.name`, the longest `name.*`, then patterns in order. */
function serverNamed(host: string, servers: readonly Directive[]): Directive | undefined {
  const names = servers.flatMap((server) => namesOf(server).map((name) => ({ name, server })));
  const longest = (fits: (name: string) => boolean) =>
    names
      .filter(({ name }) => fits(name.toLowerCase()))
      .toSorted((a, b) => b.name.replace('*', '').length - a.name.replace('*', '').length)[0];
  // nginx ignores case in a pattern that has a capital, and the Host has none.
  const fitsPattern = (name: string) =>
    name.startsWith('~') && matchPattern(name.slice(1), host, true);
  const found =
    longest((name) => name === host) ??
    longest((name) =>
      name.startsWith('*.')
        ? host.endsWith(name.slice(1))
        : name.startsWith('.') && `.${host}`.endsWith(name),
    ) ??
    longest((name) => name.endsWith('.*') && host.startsWith(name.slice(0, -1))) ??
    names.find(({ name }) => fitsPattern(name));
  return found?.server;
}
