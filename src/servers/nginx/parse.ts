import { LIMITS } from '../../base/limits.ts';
import type { Locatable } from '../../base/source-file.ts';
import type { Text } from '../../container/text.ts';

export interface Directive {
  readonly name: string;
  readonly args: readonly string[];
  /** The nested directives, if there are any. */
  readonly block: readonly Directive[];
  readonly at: Locatable;
}

const TOKEN = /#.*|[;{}]|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|(?:\$\{\w*\}|\\[^]|[^\s;{])+/g;

/** Returns undefined for a syntax error that nginx would reject too. */
export function parseNginx(text: Text): Directive[] | undefined {
  const top: Directive[] = [];
  const open = [top];
  let words: RegExpExecArray[] = [];
  for (const match of text.content.matchAll(TOKEN)) {
    const [token] = match;
    const [first] = words;
    if (token.startsWith('#')) continue;
    if (token === '}') {
      if (first || open.pop() === top) return undefined;
    } else if (token === ';' || token === '{') {
      if (!first || open.length > LIMITS.nestingDepth) return undefined;
      const [name = '', ...args] = words.map(([word]) => unquoted(word));
      const block: Directive[] = [];
      open.at(-1)?.push({ name, args, block, at: text.at(first.index, match.index + 1) });
      if (token === '{') open.push(block);
      words = [];
    } else words.push(match);
  }
  return words.length === 0 && open.length === 1 ? top : undefined;
}

/** Only quotes and backslashes are unescaped, so regular expressions keep their backslashes. */
function unquoted(word: string): string {
  return word.replace(/^(["'])([^]*)\1$/, '$2').replaceAll(/\\(["'\\])/g, '$1');
}

export function named(block: readonly Directive[], name: string): Directive[] {
  return block.filter((directive) => directive.name === name);
}

/** The directives of one name that are in force: those of the innermost block that has any. */
export function inherited(blocks: readonly (readonly Directive[])[], name: string): Directive[] {
  return blocks.map((block) => named(block, name)).findLast(({ length }) => length > 0) ?? [];
}

/** The directive that hands a block's requests to another server. */
export function passIn(block: readonly Directive[]): Directive | undefined {
  return block.find(({ name }) => /^(fastcgi|proxy|uwsgi|scgi|grpc)_pass$/.test(name));
}
