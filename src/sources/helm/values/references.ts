import { getOrCreate } from '../../../base/collections.ts';
import type { Key } from '../../../base/field.ts';
import { ACTION, codeOfAction } from '../template-lines.ts';

/** Stands for any key or item, as the element of a `range` does. */
export const ANY = Symbol('any');

export type Reference = readonly (Key | typeof ANY)[];

/** An action that prints something, or decides by something whether to print. */
export interface Use {
  readonly start: number;
  readonly isCondition: boolean;
  /** The paths below `.Values` that it may print. One that overrides another comes first. */
  readonly references: readonly Reference[];
  /** The ends of the paths whose start is not known, as in a helper that is handed a part of the values. */
  readonly tails: readonly Reference[];
  /** Whether it may also print what a named template or an unknown variable gives. */
  readonly isOpaque: boolean;
}

/** What an expression may stand for, as paths from the template's context. */
type Meanings = readonly Reference[];

interface Scope {
  readonly dot: Meanings;
  readonly variables: Map<string, Meanings>;
}

/** The first key of a path that starts at something other than the context. No template can spell it. */
const UNKNOWN = '\0';
const CONTEXT: Meanings = [[]];
/** Helm's own objects have capitals, such as `.Release` and `.Chart`. */
const BUILT_IN = /^[A-Z]/;
const MOST_MEANINGS = 16;
const MOST_NESTING = 50;
const TOKEN = /"(?:[^"\\]|\\.)*"|`[^`]*`|\)(?:\.\w+)*|[(|]|[^\s()|"`]+/g;
const STATEMENT = /^(else\b\s*)?(?:(if|with|range|define|block|end)\b)?\s*(.*)$/s;
const ASSIGNMENT = /^(?:(\$\w+)\s*,\s*)?(\$\w+)\s*(:?=)\s*(.*)$/s;

export interface Template {
  readonly text: string;
}

const usesByTemplate = new WeakMap<Template, Use[]>();

export function usesOf(template: Template): readonly Use[] {
  return getOrCreate(usesByTemplate, template, () => usesIn(template.text));
}

/** Works out which values each action of a template uses, following `with`, `range` and variables. */
function usesIn(template: string): Use[] {
  const uses: Use[] = [];
  const top: Scope = { dot: CONTEXT, variables: new Map() };
  const scopes = [top];
  for (const { 0: action, index: start } of template.matchAll(ACTION)) {
    const code = codeOfAction(action);
    if (code.startsWith('/*')) continue;
    const [, otherwise, keyword, rest = ''] = STATEMENT.exec(code) ?? [];
    if ((otherwise !== undefined || keyword === 'end') && scopes.length > 1) scopes.pop();
    if (keyword === 'end') continue;
    const [, keyVariable, variable, operator, expression = rest] = ASSIGNMENT.exec(rest) ?? [];
    const result = new Expression(expression, scopes).pipeline();
    const meanings = keyword === 'range' ? below(result, [ANY]) : result;
    if (keyword !== undefined && keyword !== 'define') uses.push(useOf(start, result, true));
    if (keyword === 'define') scopes.push({ dot: CONTEXT, variables: new Map() });
    else if (keyword === 'with' || keyword === 'range')
      scopes.push({ dot: meanings, variables: new Map() });
    else if (keyword !== undefined || otherwise !== undefined)
      scopes.push({ dot: (scopes.at(-1) ?? top).dot, variables: new Map() });
    else if (variable === undefined) uses.push(useOf(start, meanings, false));

    if (variable === undefined) continue;
    const declaring =
      operator === '=' ? scopes.findLast(({ variables }) => variables.has(variable)) : undefined;
    const { variables } = declaring ?? scopes.at(-1) ?? top;
    // An assignment may lie in a branch that was not taken, so the earlier meanings stay.
    const earlier = declaring?.variables.get(variable) ?? [];
    variables.set(variable, [...meanings, ...earlier].slice(0, MOST_MEANINGS));
    if (keyVariable !== undefined) variables.set(keyVariable, []);
  }
  return uses;
}

function useOf(start: number, meanings: Meanings, isCondition: boolean): Use {
  // A named template is often handed the context under a key, as in `.context.Values`.
  const references = meanings.flatMap((path) =>
    path.includes('Values') ? [path.slice(path.indexOf('Values') + 1)] : [],
  );
  const isOpaque = meanings.some((path) => path[0] === UNKNOWN || path.length === 0);
  const tails = meanings
    .filter((path) => !path.includes('Values') && !BUILT_IN.test(String(path[0])))
    .map((path) => path.slice(path.findLastIndex((key) => key === UNKNOWN || key === ANY) + 1))
    .filter(({ length }) => length > 0);
  return { start, isCondition, references, tails, isOpaque };
}

function below(meanings: Meanings, keys: Reference): Meanings {
  return meanings.map((path) => [...path, ...keys]);
}

interface Operand {
  /** Its text, unless it is in parentheses or comes through a pipe. */
  readonly word?: string;
  readonly meanings: Meanings;
}

/** Reads one pipeline. A function is taken to pass on any of its arguments, which the caller then checks. */
class Expression {
  readonly #tokens: string[];
  #at = 0;

  constructor(
    code: string,
    private readonly scopes: readonly Scope[],
  ) {
    this.#tokens = code.match(TOKEN) ?? [];
  }

  /** Reads up to and including the parenthesis that closes it. */
  pipeline(depth = 0): Meanings {
    let piped: Operand[] = [];
    let operands: Operand[] = [];
    for (;;) {
      const word = this.#tokens[this.#at++];
      if (word === undefined || word.startsWith(')') || depth > MOST_NESTING)
        return below(resultOf([...operands, ...piped]), word?.split('.').slice(1) ?? []);
      if (word === '|') [piped, operands] = [[{ meanings: resultOf([...operands, ...piped]) }], []];
      else if (word === '(') operands.push({ meanings: this.pipeline(depth + 1) });
      else operands.push({ word, meanings: this.#meaningsOf(word) });
    }
  }

  #meaningsOf(word: string): Meanings {
    const [head = '', ...keys] = word.split('.');
    // `.Values.AsMap` is the same values as a plain map.
    const names = keys.filter((key) => key !== '' && key !== 'AsMap');
    if (head === '') return below(this.scopes.at(-1)?.dot ?? CONTEXT, names);
    if (head === '$') return below(CONTEXT, names);
    if (!head.startsWith('$')) return [];
    const scope = this.scopes.findLast(({ variables }) => variables.has(head));
    return below(scope?.variables.get(head) ?? [[UNKNOWN]], names);
  }
}

function resultOf(operands: readonly Operand[]): Meanings {
  const [first, ...args] = operands;
  const anyOf = (some: readonly Operand[]) =>
    some.flatMap(({ meanings }) => meanings).slice(0, MOST_MEANINGS);
  switch (first?.word ?? '') {
    case 'index':
    case 'get':
      return below(args[0]?.meanings ?? [], args.slice(1).map(keyOf));
    case 'dig':
      return [
        ...below(args.at(-1)?.meanings ?? [], args.slice(0, -2).map(keyOf)),
        ...anyOf(args.slice(-2, -1)),
      ];
    case 'default':
    case 'mergeOverwrite':
    case 'mustMergeOverwrite':
      return anyOf(args.toReversed());
    case 'ternary':
      return anyOf(args.slice(0, 2));
    case 'include':
    case 'template':
      return [...anyOf(args), [UNKNOWN]];
    default:
      return anyOf(operands);
  }
}

function keyOf({ word = '' }: Operand): Reference[number] {
  if (/^["`]/.test(word)) return word.slice(1, -1);
  return /^\d+$/.test(word) ? Number(word) : ANY;
}
