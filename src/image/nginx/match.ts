import { withPattern } from '../bounded-regex.ts';
import { matchesGlob } from '../glob.ts';
import { addressOf } from '../servers/server.ts';
import { isKnown } from '../text.ts';
import { type Directive, named } from './parse.ts';

/** The answer hangs on something that we could not read or cannot work out. */
export class Undecided extends Error {}

export function matchPattern(source: string, flags: string, text: string): RegExpExecArray | null {
  const portable = source.replaceAll('(?P<', '(?<').replace(/^\(\?i\)/, '');
  const outcome =
    isKnown(source) &&
    withPattern(portable, source.startsWith('(?i)') ? 'i' : flags, (pattern) => pattern.exec(text));
  if (!outcome) throw new Undecided();
  return outcome.result;
}

function listensOf(server: Directive): readonly (readonly string[])[] {
  const listens = named(server.block, 'listen').map(({ args }) => args);
  return listens.length > 0 ? listens : [['80']];
}

export function portsOf(server: Directive): (string | undefined)[] {
  return listensOf(server).map(([address = '']) => addressOf(address));
}

/** The `server` that takes a request: by its port, then its Host, then the default. */
export function serverFor(
  http: readonly Directive[],
  port: number,
  host: string | undefined,
): Directive | undefined {
  const servers = named(http, 'server').filter((server) => portsOf(server).includes(`:${port}`));
  const withName = (matches: (name: string) => unknown) =>
    servers.find(({ block }) => named(block, 'server_name').some(({ args }) => args.some(matches)));
  const byName =
    host === undefined
      ? undefined
      : (withName((name) => name === host) ??
        withName(
          (name) =>
            !name.startsWith('~') &&
            (matchesGlob(host, name.replace(/^\./, '*.')) || name === `.${host}`),
        ) ??
        withName((name) => name.startsWith('~') && matchPattern(name.slice(1), '', host)));
  const isDefault = (server: Directive) =>
    listensOf(server).some(
      ([address = '', ...flags]) =>
        addressOf(address) === `:${port}` && flags.some((flag) => /^default(_server)?$/.test(flag)),
    );
  const chosen = byName ?? servers.find(isDefault);
  if (!chosen && named(http, 'include').length > 0) throw new Undecided();
  return chosen ?? servers[0];
}

interface Location {
  readonly directive: Directive;
  readonly modifier: string;
  readonly pattern: string;
}

export interface Match {
  /** From the outermost location to the one that takes the request. */
  readonly locations: readonly Directive[];
  /** No pattern further out may take the request from it. */
  readonly isFinal: boolean;
}

/** Follows ngx_http_core_find_location: exact, the longest prefix and what is nested in it, then patterns in order. */
export function locationFor(block: readonly Directive[], uri: string): Match {
  const locations = named(block, 'location').map(readLocation);
  const exact = locations.find(({ modifier, pattern }) => modifier === '=' && pattern === uri);
  if (exact) return { locations: [exact.directive], isFinal: true };
  if (named(block, 'include').length > 0 || locations.some(({ pattern }) => !isKnown(pattern)))
    throw new Undecided();

  const inside = ({ directive }: Location): Match => {
    const nested = locationFor(directive.block, uri);
    return { ...nested, locations: [directive, ...nested.locations] };
  };
  const [longest] = locations
    .filter(({ modifier, pattern }) => /^(\^~)?$/.test(modifier) && uri.startsWith(pattern))
    .toSorted((a, b) => b.pattern.length - a.pattern.length);
  const byPrefix = longest ? inside(longest) : { locations: [], isFinal: false };
  if (byPrefix.isFinal || longest?.modifier === '^~') return byPrefix;
  const byPattern = locations.find(
    ({ modifier, pattern }) =>
      modifier.startsWith('~') && matchPattern(pattern, modifier === '~*' ? 'i' : '', uri),
  );
  return byPattern ? { ...inside(byPattern), isFinal: true } : byPrefix;
}

function readLocation(directive: Directive): Location {
  const [, modifier = '', pattern = ''] =
    /^(=|\^~|~\*?)? ?(.*)$/s.exec(directive.args.join(' ')) ?? [];
  return { directive, modifier, pattern };
}
