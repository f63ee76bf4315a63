import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { withPattern } from '../../base/bounded-regex.ts';
import { isKnown, UNKNOWN } from '../../container/text.ts';
import type { HttpRequest } from '../http-proxy.ts';

/** Thrown when the answer depends on something that we could not read or work out. */
export class Undecided extends Error {}

export function requireKnown(value: string): string {
  if (!isKnown(value)) throw new Undecided();
  return value;
}

/** Stands in for the pod's IP, which only a `server_name` pattern can match. */
const POD_ADDRESS = '10.0.0.1';
/** A rewrite or `set` can double a value on every line. */
const LONGEST_VALUE = 8192;
/** PCRE syntax that JavaScript accepts, but with another meaning. */
const NOT_PORTABLE = /\[:\w+:\]|\\[GhHKNpPQRX]/;

export function hostOf({ headers }: HttpRequest): string {
  return (headers?.get('host') ?? POD_ADDRESS).toLowerCase().replace(/\.?(:\d+)?$/, '');
}

/** A request on its way through nginx, and the variables that it gathers. */
export class RequestState {
  /** The path that was asked for, decoded and normalised. */
  readonly originalUri: string;
  uri: string;
  /** Whether it has been rewritten or redirected, and so may enter an `internal` location. */
  isInternal = false;
  readonly #variables: Map<string, string>;

  constructor(private readonly request: HttpRequest) {
    const [path = '', query = ''] = request.path.split('?');
    this.originalUri = this.uri = posix.normalize(unescape(path));
    this.#variables = new Map([
      ['request_method', 'GET'],
      ['request_uri', request.path],
      ['host', hostOf(request)],
      ['http_host', request.headers?.get('host') ?? `${POD_ADDRESS}:${request.port}`],
      ['server_port', String(request.port)],
      ['args', query],
      ['query_string', query],
      ['is_args', query && '?'],
    ]);
  }

  set(name: string, value: string): void {
    this.#variables.set(name, value);
  }

  /** A variable that we do not have, such as one from a `map`, becomes UNKNOWN. */
  expand(written: string): string {
    const value = written.replaceAll(/\$(\d|\w+|\{\w+\})/g, (_, name: string) =>
      this.#read(name.replaceAll(/[{}]/g, '')),
    );
    return value.length > LONGEST_VALUE ? UNKNOWN : value;
  }

  /** Goes on to the path that a rewrite or an internal redirect names. */
  moveTo(written: string): void {
    this.uri = requireKnown(this.expand(written).replace(/\?.*/s, ''));
    this.isInternal = true;
  }

  /** Tries a pattern, and keeps what it captures as variables. */
  matches(pattern: string, text: string, ignoresCase = false): boolean {
    const match = matchPattern(pattern, text, ignoresCase);
    const captures = match ? [...match.entries(), ...Object.entries(match.groups ?? {})] : [];
    for (const [name, value = ''] of captures) this.set(String(name), value);
    return match !== null;
  }

  #read(name: string): string {
    if (name === 'uri' || name === 'document_uri') return this.uri;
    const header = /^http_(.*)/.exec(name)?.[1]?.replaceAll('_', '-');
    const sent = header === undefined ? UNKNOWN : (this.request.headers?.get(header) ?? '');
    return this.#variables.get(name) ?? sent;
  }
}

export function matchPattern(
  pcre: string,
  text: string,
  ignoresCase = false,
): RegExpExecArray | null {
  const source = requireKnown(pcre)
    .replace(/^\(\?i\)/, '')
    .replaceAll('(?P<', '(?<')
    .replaceAll(/\\./g, (escape) => ({ '\\A': '^', '\\z': '$', '\\Z': '$' })[escape] ?? escape);
  const flags = ignoresCase || pcre.startsWith('(?i)') ? 'i' : '';
  const outcome = withPattern(source, flags, (pattern) => pattern.exec(text));
  if (!outcome || NOT_PORTABLE.test(source)) throw new Undecided();
  return outcome.result;
}
