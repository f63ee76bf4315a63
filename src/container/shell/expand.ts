import { posix } from 'node:path';
import type {
  Assignment,
  CommandArgument,
  CommandExpansionPart,
  ParameterExpansionPart,
  Word as WordNode,
  WordPart,
} from 'unbash';
import { matchesShellPattern } from '../../base/wildcard.ts';
import { withDefault } from '../environment.ts';
import { resolvePath } from '../files.ts';
import type { Argument } from '../image.ts';
import { isKnown, type Text, UNKNOWN, type Word } from '../text.ts';
import type { State } from './state.ts';

/** Matches `"$@"` and similar forms, and captures the first parameter's number or a default. */
const ALL_PARAMETERS = /^"?\$(?:@|\{@(?::([1-9])|(:?-.*))?\})"?$|^\$\*$/;
/** Marks the spaces at which an unquoted expansion splits. */
const SPLIT = '\0';
const ALL_ITEMS = /^"?\$\{(\w+)\[@\]\}"?$/;
/** Comes before each item in the value of an array. */
const ITEM = '\u001F';
const LONGEST_VALUE = 4096;
const MOST_WORDS = 1024;

/** Expands the words of a command into its arguments. */
export function expandWords(
  nodes: readonly CommandArgument[],
  state: State,
  text: Text,
): Argument[] {
  const words = nodes.flatMap((node): Argument | readonly Argument[] => {
    const at = text.at(node.pos, node.end);
    if (node.type === 'Assignment')
      return { value: `${node.name}=${valueAssignedBy(node, state, text)}`, at };
    // Most words have nothing to expand.
    if (!node.parts && !node.text.startsWith('~')) return { value: node.value, at };
    const items = itemsOf(ALL_ITEMS.exec(node.text)?.[1], state);
    if (items) return items.map((value) => ({ value, at }));
    const [all, first = '1', byDefault] = ALL_PARAMETERS.exec(node.text) ?? [];
    if (all && !(byDefault && state.parameters?.length === 0))
      return state.parameters?.slice(Number(first) - 1) ?? [{ value: UNKNOWN, at }];
    return fieldsOf(node, state).map((value) => ({ value, at }));
  });
  // Parameters that double themselves on each line would otherwise fill the memory.
  return words.slice(0, MOST_WORDS);
}

export function valueAssignedBy(
  { name, value, append, index }: Assignment,
  state: State,
  text: Text,
): string {
  if (value.type === 'Word') return append || index ? UNKNOWN : expandWord(value, state);
  const earlier = append ? itemsOf(name, state) : [];
  const added = expandWords(value.elements, state, text).map((word) => word.value);
  const items = earlier && `${ITEM}${[...earlier, ...added].join(ITEM)}`;
  return items && items.length <= LONGEST_VALUE ? items : UNKNOWN;
}

/** Returns the items of an array variable, or undefined if it is not an array that we have seen. */
function itemsOf(name: string | undefined, { environment }: State): string[] | undefined {
  const value = name && environment.get(name)?.value;
  if (!value?.startsWith(ITEM)) return undefined;
  return value === ITEM ? [] : value.split(ITEM).slice(1);
}

/** Returns the variables that `${NAME:=default}` sets while a command's words are expanded. */
export function defaultsAssignedBy(
  nodes: readonly CommandArgument[],
  state: State,
  text: Text,
): [string, Word][] {
  if (!nodes.some((node) => node.text.includes('${'))) return [];
  return nodes
    .flatMap((node) => (node.type === 'Word' ? (node.parts ?? []) : []))
    .flatMap((part): readonly WordPart[] => (part.type === 'DoubleQuoted' ? part.parts : [part]))
    .filter((part) => part.type === 'ParameterExpansion')
    .filter(({ operation }) => operation?.type === 'Default' && operation.operator.endsWith('='))
    .map((part) => [
      part.parameter,
      { value: expandParts([part], state), at: text.at(part.pos, part.end) },
    ]);
}

function fieldsOf(node: WordNode, state: State): string[] {
  const isQuoted = node.parts?.some(({ type }) => type.endsWith('Quoted')) ?? true;
  const expanded = expandWord(node, state, true);
  const fields = expanded.includes(SPLIT) ? expanded.split(SPLIT) : [expanded];
  const kept = fields.filter((field) => field !== '' || (isQuoted && fields.length === 1));
  if (!node.parts?.some(({ type }) => type === 'Glob')) return kept;
  return kept.flatMap((field) =>
    isKnown(field) ? state.files.globBuilt(resolvePath(state.folder, field)) : field,
  );
}

export function expandWord(node: WordNode, state: State, splits = false): string {
  const value = node.parts ? expandParts(node.parts, state, splits) : node.value;
  if (!/^~(\/|$)/.test(node.text)) return value;
  return `${state.environment.read('HOME') ?? UNKNOWN}${value.slice(1)}`;
}

export function expandParts(parts: readonly WordPart[], state: State, splits = false): string {
  const split = (value = '') =>
    value.length > LONGEST_VALUE ? UNKNOWN : splits ? value.replaceAll(/\s+/g, SPLIT) : value;
  const expanded = parts.map((part) => {
    switch (part.type) {
      case 'Literal':
      case 'Glob':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return part.value;
      case 'DoubleQuoted':
        return expandParts(part.parts, state);
      case 'SimpleExpansion':
        return split(valueOf(part.text.slice(1), state));
      case 'ParameterExpansion':
        return split(expandParameter(part, state));
      case 'CommandExpansion':
        return split(pathPrintedBy(part, state));
      default:
        return UNKNOWN;
    }
  });
  return expanded.join('');
}

/** Evaluates only those command substitutions with which scripts find their own folder. */
function pathPrintedBy({ script }: CommandExpansionPart, state: State): string {
  const [statement, ...others] = script?.commands ?? [];
  if (!statement || others.length > 0) return UNKNOWN;
  const { command } = statement;
  let { folder } = state;
  let printed = UNKNOWN;
  for (const node of command.type === 'AndOr' ? command.commands : [command]) {
    if (node.type !== 'Command') return UNKNOWN;
    const last = node.args.at(-1);
    const operand = last?.type === 'Word' ? expandWord(last, state) : UNKNOWN;
    const name = node.name?.value;
    if (name === 'cd') folder = resolvePath(folder, operand);
    else if (name === 'pwd') printed = folder;
    else if (!isKnown(operand)) return UNKNOWN;
    else if (name === 'dirname') printed = posix.dirname(operand);
    else if (name === 'realpath' || name === 'readlink') printed = resolvePath(folder, operand);
    else return UNKNOWN;
  }
  return printed;
}

function valueOf(name: string, state: State): string | undefined {
  const { parameters, environment, folder } = state;
  const items = itemsOf(name, state);
  if (items) return items[0];
  if (name === 'PWD') return folder;
  if (name === '!') return environment.get(name)?.value ?? UNKNOWN;
  if (/^[A-Za-z_0]/.test(name)) return environment.read(name);
  if (!parameters) return UNKNOWN;
  if (name === '#') return String(parameters.length);
  if (name === '@' || name === '*') return parameters.map(({ value }) => value).join(' ');
  return /^[1-9]/.test(name) ? parameters[Number(name) - 1]?.value : UNKNOWN;
}

function expandParameter(part: ParameterExpansionPart, state: State): string | undefined {
  const { parameter, prefix, index, operation } = part;
  if (prefix || (index && part.text !== '${BASH_SOURCE[0]}')) return UNKNOWN;
  const value = valueOf(parameter, state);
  if (!operation) return value;
  if (operation.type === 'Default')
    return withDefault(value, operation.operator, expandWord(operation.operand, state));
  if (!isKnown(value ?? '') || /^[@*]$/.test(parameter)) return UNKNOWN;
  if (operation.type === 'Remove')
    return withoutMatch(value ?? '', operation.operator, expandWord(operation.operand, state));
  if (operation.type !== 'Slice') return UNKNOWN;
  const offset = Number(operation.offset.value);
  const length = Number(operation.length?.value ?? LONGEST_VALUE);
  return offset >= 0 && length >= 0 ? value?.slice(offset, offset + length) : UNKNOWN;
}

/** `${x#pattern}` and `${x%pattern}` take off the shortest match; doubled, the longest. */
function withoutMatch(value: string, operator: string, pattern: string): string {
  if (!isKnown(pattern)) return UNKNOWN;
  const lengths = Array.from({ length: value.length + 1 }, (_, length) => length);
  const fromStart = operator.startsWith('#');
  const cut = (operator.length === 2 ? lengths.toReversed() : lengths).find((length) =>
    matchesShellPattern(
      fromStart ? value.slice(0, length) : value.slice(value.length - length),
      pattern,
    ),
  );
  return fromStart ? value.slice(cut) : value.slice(0, value.length - (cut ?? 0));
}
