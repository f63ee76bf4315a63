import { isKnown, UNKNOWN } from '../../container/text.ts';
import { type Directive, named, passIn } from './parse.ts';
import { type RequestState, Undecided } from './request.ts';
import type { Site } from './site.ts';

/** What the directives of ngx_http_rewrite_module in one block make of a request. */
export type Outcome =
  /** `branch` is the last true `if`, whose settings replace the location's. */
  | { readonly next: 'stay'; readonly branch?: Directive | undefined }
  | { readonly next: 'search' }
  | { readonly next: 'reply'; readonly status: number }
  /** A reply that an `error_page` may replace. */
  | { readonly next: 'fail'; readonly status: number }
  | { readonly next: 'redirect'; readonly target: string };

const ABSOLUTE_URL = /^(https?:\/\/|\$scheme)/;

export function runRewrites(block: readonly Directive[], state: RequestState, site: Site): Outcome {
  let branch: Directive | undefined;
  let isRewritten = false;

  function run(directive: Directive): Outcome | undefined {
    const [first = '', second = '', flag] = directive.args;
    switch (directive.name) {
      case 'set':
        state.set(first.slice(1), state.expand(second));
        return undefined;
      case 'if':
        if (!isTaken(directive, state, site)) return undefined;
        branch = directive;
        return runAll(directive.block);
      case 'break':
        return { next: 'stay', branch };
      case 'return':
        return outcomeOfReturn(first, second, state);
      case 'rewrite':
        if (!state.matches(first, state.uri)) return undefined;
        if (flag === 'redirect' || flag === 'permanent' || ABSOLUTE_URL.test(second))
          return { next: 'redirect', target: state.expand(second) };
        state.moveTo(second);
        isRewritten = true;
        if (flag === undefined) return undefined;
        return flag === 'last' ? { next: 'search' } : { next: 'stay', branch };
      default:
        return undefined;
    }
  }

  function runAll(directives: readonly Directive[]): Outcome | undefined {
    for (const directive of directives) {
      const outcome = run(directive);
      if (outcome) return outcome;
    }
    return undefined;
  }

  return runAll(block) ?? (isRewritten ? { next: 'search' } : { next: 'stay', branch });
}

function outcomeOfReturn(code: string, text: string, state: RequestState): Outcome {
  if (ABSOLUTE_URL.test(code)) return { next: 'redirect', target: state.expand(code) };
  if (/^30[12378]$/.test(code)) return { next: 'redirect', target: state.expand(text) };
  const status = Number(code);
  return { next: status >= 400 && text === '' ? 'fail' : 'reply', status };
}

/** An undecidable `if` that only refuses requests is skipped, as the probe is assumed to work. */
function isTaken({ args, block }: Directive, state: RequestState, site: Site): boolean {
  const words = args
    .map((word, index) => (index === 0 ? word.replace(/^\(/, '') : word))
    .map((word, index) => (index === args.length - 1 ? word.replace(/\)$/, '') : word))
    // Drops the empty word that a lone parenthesis leaves, but keeps a literal "" operand.
    .filter((word, index) => word !== '' || args[index] === '');
  const answer = holds(words, state, site);
  if (answer !== undefined) return answer;
  const affectsRouting = block.some(({ name, args: [code = ''] }) =>
    name === 'return'
      ? !/^(40\d|429|444|451|5\d\d)$/.test(code)
      : name === 'rewrite' || name === 'break',
  );
  if (affectsRouting || passIn(block)) throw new Undecided();
  for (const set of named(block, 'set')) state.set(set.args[0]?.slice(1) ?? '', UNKNOWN);
  return false;
}

function holds(
  [left = '', operator, right = '']: readonly string[],
  state: RequestState,
  site: Site,
): boolean | undefined {
  const [, not, test] = /^(!?)-([def])$/.exec(left) ?? [];
  if (test) {
    const uri = uriOfPath(operator ?? '', state);
    const kind = isKnown(uri) ? site.kindOf(uri) : undefined;
    const passes = test === 'e' ? kind !== 'nothing' : kind === (test === 'd' ? 'folder' : 'file');
    return kind && passes !== (not === '!');
  }
  const value = state.expand(left);
  if (!left.startsWith('$') || !isKnown(value)) return undefined;
  if (operator === undefined) return value !== '' && value !== '0';
  const isNegated = operator.startsWith('!');
  if (operator.includes('~'))
    return state.matches(right, value, operator.endsWith('*')) !== isNegated;
  const other = state.expand(right);
  return isKnown(other) ? (value === other) !== isNegated : undefined;
}

function uriOfPath(path: string, state: RequestState): string {
  const uri = path
    .replace(/^\$request_filename\b/, '$uri')
    .replace(/^\$(document|realpath)_root\b/, '');
  return uri === path ? UNKNOWN : state.expand(uri);
}
