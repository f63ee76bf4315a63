import { type Piece, slicePiece } from './mask.ts';

export interface Token extends Piece {
  /** `prose` is a comment or the body of a here-document. */
  readonly type: 'space' | 'separator' | 'redirection' | 'word' | 'prose';
  /** The commands that a word substitutes, each with its `$(` and `)` or its backticks. */
  readonly substitutions?: readonly Piece[];
}

const SYNTAX = [
  ['space', /(?:[^\S\n]|\\\r?\n|\\$|\u200b(?=\n))+/y],
  ['prose', /#[^\n]*/y],
  ['redirection', /\d?(?:<<<|[<>]&[\d-]|&>>?|>>|[<>](?!<))/y],
  ['separator', /;;|&&|\|\||[;&|()\n]/y],
] as const;
const HERE_DOCUMENT = /<<-? *\\?(["']?)([\w.-]+)\1/y;

/**
 * Splits any text as a shell would. The model's parser will not do, because a report quotes single
 * lines, which need not parse. Whatever is left open belongs to the word in which it began.
 */
export function* tokensOf(script: Piece): Generator<Token> {
  const { text } = script;
  let at = 0;
  const delimiters: string[] = [];
  const take = (type: Token['type'], end: number): Token => {
    const piece = slicePiece(script, at, end);
    at = end;
    return { ...piece, type };
  };
  const matchOf = (pattern: RegExp) => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };
  while (at < text.length) {
    const opening = matchOf(HERE_DOCUMENT);
    const [type, pattern] = SYNTAX.find(([, each]) => matchOf(each)) ?? [];
    if (opening) {
      delimiters.push(opening[2] ?? '');
      yield take('space', at + opening[0].length);
    } else if (type && pattern) {
      const token = take(type, pattern.lastIndex);
      yield token;
      for (const delimiter of token.text === '\n' ? delimiters.splice(0) : []) {
        const ending = matchOf(new RegExp(`\\n?^\\t*${delimiter}$`, 'gm'));
        yield take('prose', ending?.index ?? text.length);
        yield take('space', at + (ending?.[0].length ?? 0));
      }
    } else {
      const { end, substitutions } = scanWord(script, at);
      yield { ...take('word', end), substitutions };
    }
  }
}

const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '{': '}' };

function scanWord(script: Piece, start: number): { end: number; substitutions: Piece[] } {
  const { text } = script;
  const open: { closer: string; commandAt?: number }[] = [];
  const substitutions: Piece[] = [];
  let commands = 0;
  let at = start;
  for (; at < text.length; at++) {
    const [previous, character] = [text.charAt(at - 1), text.charAt(at)];
    const closer = open.at(-1)?.closer;
    if (character === closer) {
      const commandAt = open.pop()?.commandAt;
      if (commandAt !== undefined && --commands === 0)
        substitutions.push(slicePiece(script, commandAt, at + 1));
    } else if (closer === "'") continue;
    else if (character === '\\') at++;
    else if (character === '`' || (previous === '$' && character === '(' && text[at + 1] !== '(')) {
      commands++;
      open.push(
        character === '`' ? { closer: '`', commandAt: at } : { closer: ')', commandAt: at - 1 },
      );
    } else if (previous === '$' && character in CLOSERS)
      open.push({ closer: CLOSERS[character] ?? '' });
    else if (closer === '"') continue;
    else if (character === '"' || character === "'") open.push({ closer: character });
    else if (character === '(' && (closer === ')' || previous === '=')) open.push({ closer: ')' });
    else if (closer === undefined && at > start && /[\s;&|()<>]/.test(character)) break;
  }
  return { end: Math.min(at, text.length), substitutions };
}
