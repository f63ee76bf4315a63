import { LIMITS } from '../../../base/limits.ts';
import { TemplateError } from './values.ts';

export type Operand = { readonly fields: readonly string[] } & (
  | { readonly type: 'constant'; readonly value: unknown }
  /** The name "." stands for the dot. */
  | { readonly type: 'variable' | 'function'; readonly name: string }
  | { readonly type: 'group'; readonly pipeline: Pipeline }
);

export interface Pipeline {
  readonly variables: readonly string[];
  readonly isAssignment: boolean;
  readonly commands: readonly (readonly Operand[])[];
}

export type Node =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'break' | 'continue' }
  | { readonly type: 'print'; readonly pipeline: Pipeline }
  | { readonly type: 'template'; readonly name: string; readonly pipeline: Pipeline }
  | {
      readonly type: 'if' | 'with' | 'range';
      readonly pipeline: Pipeline;
      readonly body: readonly Node[];
      readonly otherwise: readonly Node[];
    };

/** A piece of text, or the tokens of an action. */
type Item = string | string[];

const TOKEN =
  /\s+-\}\}\s*|\s*(?:\}\}|\/\*[^]*?\*\/|"(?:[^"\\\n]|\\.)*"|`[^`]*`|:=|[=|,(]|\)(?:\.\w+)*|[-+]?[\p{L}\w$.]+)/uy;
const CONSTANTS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);

const invalid = (what: string) => new TemplateError('invalid', what);

/**
 * Parses Go's text/template, and adds what it defines to `definitions`.
 * @throws TemplateError
 */
export function parseTemplate(text: string, definitions: Map<string, readonly Node[]>): Node[] {
  const items = itemsOf(text);
  let next = 0;

  /** Returns the nodes up to an `else` or `end`, and that action's tokens. */
  function list(depth: number): [nodes: Node[], closer: string[] | undefined] {
    if (depth > LIMITS.nestingDepth) throw invalid('it is nested too deeply');
    const nodes: Node[] = [];
    for (let item = items[next++]; item !== undefined; item = items[next++]) {
      if (typeof item === 'string') nodes.push({ type: 'text', text: item });
      else if (item[0] === 'end' || item[0] === 'else') return [nodes, item];
      else if (item.length > 0) nodes.push(action(item, depth));
    }
    return [nodes, undefined];
  }

  function closed(depth: number): Node[] {
    const [nodes, closer] = list(depth + 1);
    if (closer?.[0] !== 'end') throw invalid('an end is missing');
    return nodes;
  }

  function action(tokens: string[], depth: number): Node {
    const [type, ...rest] = tokens;
    if (type === 'break' || type === 'continue') return { type };
    if (type === 'if' || type === 'with' || type === 'range') {
      const [body, closer] = list(depth + 1);
      if (!closer) throw invalid('an end is missing');
      const elseBranch = () =>
        closer.length > 1 ? [action(closer.slice(1), depth + 1)] : closed(depth);
      const otherwise = closer[0] === 'end' ? [] : elseBranch();
      return { type, pipeline: pipelineOf(rest), body, otherwise };
    }
    if (type !== 'define' && type !== 'block' && type !== 'template')
      return { type: 'print', pipeline: pipelineOf(tokens) };
    const name = unquoted(rest[0] ?? '');
    if (type !== 'template') definitions.set(name, closed(depth));
    return type === 'define'
      ? { type: 'text', text: '' }
      : { type: 'template', name, pipeline: pipelineOf(rest.slice(1)) };
  }

  const [nodes, closer] = list(0);
  if (closer) throw invalid(`an ${closer[0]} closes nothing`);
  return nodes;
}

function itemsOf(text: string): Item[] {
  const items: Item[] = [];
  let at = 0;
  for (let open = text.indexOf('{{'); open !== -1; open = text.indexOf('{{', at)) {
    const trims = /^-\s/.test(text.slice(open + 2, open + 4));
    items.push(trims ? text.slice(at, open).trimEnd() : text.slice(at, open));
    TOKEN.lastIndex = open + (trims ? 3 : 2);
    const tokens: string[] = [];
    for (;;) {
      const token = TOKEN.exec(text)?.[0].trim();
      if (token === undefined)
        throw new TemplateError('unsupported', 'an action that was not understood');
      if (token === '}}' || token === '-}}') break;
      if (!token.startsWith('/*')) tokens.push(token);
    }
    items.push(tokens);
    at = TOKEN.lastIndex;
  }
  return [...items, text.slice(at)];
}

function pipelineOf(tokens: readonly string[]): Pipeline {
  let next = 0;
  function pipeline(depth: number): Pipeline {
    if (depth > LIMITS.nestingDepth) throw invalid('it is nested too deeply');
    const sign = tokens[next + 1] === ',' ? next + 3 : next + 1;
    const declares = tokens[next]?.startsWith('$') && /^:?=$/.test(tokens[sign] ?? '');
    const variables = declares ? tokens.slice(next, sign).filter((each) => each !== ',') : [];
    if (declares) next = sign + 1;
    const commands: Operand[][] = [[]];
    for (let token = tokens[next]; token && !token.startsWith(')'); token = tokens[next]) {
      next++;
      if (token === '|') commands.push([]);
      else commands.at(-1)?.push(token === '(' ? group(depth) : operandOf(token));
    }
    return { variables, isAssignment: tokens[sign] === '=', commands };
  }
  function group(depth: number): Operand {
    const inner = pipeline(depth + 1);
    const closer = tokens[next++];
    if (closer === undefined) throw invalid('a parenthesis is not closed');
    return { type: 'group', pipeline: inner, fields: closer.split('.').slice(1) };
  }
  const whole = pipeline(0);
  if (next < tokens.length) throw invalid('a parenthesis closes nothing');
  return whole;
}

function operandOf(token: string): Operand {
  const constant = (value: unknown): Operand => ({ type: 'constant', value, fields: [] });
  if (/^["`]/.test(token)) return constant(unquoted(token));
  if (/^[-+]?\.?\d/.test(token)) return constant(Number(token.replace(/^0(?=\d+$)/, '0o')));
  if (CONSTANTS.has(token)) return constant(CONSTANTS.get(token));
  const [name = '', ...fields] = token.split('.');
  const type = name === '' || name.startsWith('$') ? 'variable' : 'function';
  return { type, name: name || '.', fields: fields.filter(Boolean) };
}

function unquoted(token: string): string {
  if (token.startsWith('`')) return token.slice(1, -1);
  try {
    return String(JSON.parse(token));
  } catch {
    throw new TemplateError('unsupported', 'an escape in a string');
  }
}
