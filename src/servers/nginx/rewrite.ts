import { isKnown, UNKNOWN } from '../../container/text.ts';
import { type Directive, named, passIn } from './parse.ts';
import { Undecided, type Visit } from './request.ts';
import type { Site } from './site.ts';

/** What the directives of ngx_http_rewrite_module in one block make of a request. */
export type Outcome =
  /** @property branch The last `if` that held, whose settings replace the location's. */
  | { readonly next: 'stay'; readonly branch?: Directive | undefined }
  | { readonly next: 'search' }
  | { readonly next: 'reply'; readonly status: number }
  /** A reply that an `error_page` may replace. */
  | { readonly next: 'fail'; readonly status: number }
  | { readonly next: 'redirect'; readonly target: string };

const ABSOLUTE_URL = /^(https?:\/\/|\$scheme)/;

export function runRewrites(block: readonly Directive[], visit: Visit, site: Site): Outcome {
  let branch: Directive | undefined;
  let isRewritten = false;

  function run(directive: Directive): Outcome | undefined {
    const [first = '', second = '', flag] = directive.args;
    switch (directive.name) {
      case 'set':
        visit.set(first.slice(1), visit.expand(second));
        return undefined;
      case 'if':
        if (!isTaken(directive, visit, site)) return undefined;
        branch = directive;
        return runAll(directive.block);
      case 'break':
        return { next: 'stay', branch };
      case 'return':
        return outcomeOfReturn(first, second, visit);
      case 'rewrite':
        if (!visit.matches(first, visit.uri)) return undefined;
        if (flag === 'redirect' || flag === 'permanent' || ABSOLUTE_URL.test(second))
          return { next: 'redirect', target: visit.expand(second) };
        visit.moveTo(second);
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

function outcomeOfReturn(code: string, text: string, visit: Visit): Outcome {
  if (ABSOLUTE_URL.test(code)) return { next: 'redirect', target: visit.expand(code) };
  if (/^30[12378]$/.test(code)) return { next: 'redirect', target: visit.expand(text) };
  const status = Number(code);
  return { next: status >= 400 && text === '' ? 'fail' : 'reply', status };
}

/** A condition that we cannot decide is passed over if it only refuses requests, since the probe works. */
function isTaken({ args, block }: Directive, visit: Visit, site: Site): boolean {
  const words = args
    .map((word, index) => (index === 0 ? word.replace(/^\(/, '') : word))
    .map((word, index) => (index === args.length - 1 ? word.replace(/\)$/, '') : word))
    // A bracket that stood alone leaves an empty word, which is not the "" that may be compared with.
    .filter((word, index) => word !== '' || args[index] === '');
  const answer = holds(words, visit, site);
  if (answer !== undefined) return answer;
  const steers = block.some(({ name, args: [code = ''] }) =>
    name === 'return'
      ? !/^(40\d|429|444|451|5\d\d)$/.test(code)
      : name === 'rewrite' || name === 'break',
  );
  if (steers || passIn(block)) throw new Undecided();
  for (const set of named(block, 'set')) visit.set(set.args[0]?.slice(1) ?? '', UNKNOWN);
  return false;
}

function holds(
  [left = '', operator, right = '']: readonly string[],
  visit: Visit,
  site: Site,
): boolean | undefined {
  const [, not, test] = /^(!?)-([def])$/.exec(left) ?? [];
  if (test) {
    const uri = uriOfPath(operator ?? '', visit);
    const kind = isKnown(uri) ? site.kindOf(uri) : undefined;
    const passes = test === 'e' ? kind !== 'nothing' : kind === (test === 'd' ? 'folder' : 'file');
    return kind && passes !== (not === '!');
  }
  const value = visit.expand(left);
  if (!left.startsWith('$') || !isKnown(value)) return undefined;
  if (operator === undefined) return value !== '' && value !== '0';
  const isNegated = operator.startsWith('!');
  if (operator.includes('~'))
    return visit.matches(right, value, operator.endsWith('*')) !== isNegated;
  const other = visit.expand(right);
  return isKnown(other) ? (value === other) !== isNegated : undefined;
}

function uriOfPath(path: string, visit: Visit): string {
  const uri = path
    .replace(/^\$request_filename\b/, '$uri')
    .replace(/^\$(document|realpath)_root\b/, '');
  return uri === path ? UNKNOWN : visit.expand(uri);
}
