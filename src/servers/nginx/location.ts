import { type Directive, named, passIn } from './parse.ts';
import { type RequestState, requireKnown, Undecided } from './request.ts';

interface Location {
  readonly directive: Directive;
  readonly modifier: string;
  readonly pattern: string;
}

export interface Match {
  /** Nested locations, from the outermost to the one that takes the request. */
  readonly locations: readonly Directive[];
  /** Whether the match stands, even if a regular expression further out also matches. */
  readonly isFinal: boolean;
  /** nginx redirects /app to a `location /app/` that passes its requests on. */
  readonly lacksSlash?: boolean;
}

const NO_MATCH: Match = { locations: [], isFinal: false };

/**
 * Follows ngx_http_core_find_location: an exact match, then the longest prefix and what is nested
 * in it, then regular expressions in order.
 */
export function locationFor(block: readonly Directive[], state: RequestState): Match {
  const { uri } = state;
  const locations = named(block, 'location').map(readLocation);
  const literals = locations.filter(({ modifier }) => !modifier.startsWith('~'));

  const exact = literals.find(({ modifier, pattern }) => modifier === '=' && pattern === uri);
  if (exact) return { locations: [exact.directive], isFinal: true };
  if (hidesDirectives(block)) throw new Undecided();

  const [longest] = literals
    .filter(({ modifier, pattern }) => modifier !== '=' && uri.startsWith(requireKnown(pattern)))
    .toSorted((a, b) => b.pattern.length - a.pattern.length);
  const withSlash = literals.filter(({ pattern }) => pattern === `${uri}/`);
  if (longest?.pattern !== uri && withSlash.some(({ directive }) => passIn(directive.block))) {
    const chosen = withSlash.find(({ modifier }) => modifier === '=') ?? withSlash[0];
    return { locations: chosen ? [chosen.directive] : [], isFinal: true, lacksSlash: true };
  }

  const byPrefix = longest ? matchInside(longest, state) : NO_MATCH;
  if (byPrefix.isFinal || longest?.modifier === '^~') return byPrefix;
  const byPattern = locations.find(
    ({ modifier, pattern }) =>
      modifier.startsWith('~') && state.matches(pattern, uri, modifier === '~*'),
  );
  return byPattern ? { ...matchInside(byPattern, state), isFinal: true } : byPrefix;
}

/**
 * Whether an unreadable include may change the routing. Next to a `*_pass` or a `return`, it is
 * assumed to hold only parameters.
 */
export function hidesDirectives(block: readonly Directive[]): boolean {
  return (
    named(block, 'include').length > 0 && !passIn(block) && named(block, 'return').length === 0
  );
}

export function readLocation(directive: Directive): Location {
  const [, modifier = '', pattern = ''] =
    /^(=|\^~|~\*?)? ?(.*)$/s.exec(directive.args.join(' ')) ?? [];
  return { directive, modifier, pattern };
}

function matchInside({ directive }: Location, state: RequestState): Match {
  const nested = locationFor(directive.block, state);
  return { ...nested, locations: [directive, ...nested.locations] };
}
