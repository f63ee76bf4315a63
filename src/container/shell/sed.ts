import { withPattern } from '../../base/bounded-regex.ts';
import { isKnown, mapLines, type Text } from '../text.ts';

export interface SedCall {
  readonly scripts: readonly string[];
  readonly files: readonly string[];
  readonly isInPlace: boolean;
  readonly isExtended: boolean;
  readonly isUnderstood: boolean;
}

export function readSedCall(args: readonly string[]): SedCall {
  const isScript = (index: number) => /^-[a-zA-Z]*e$|^--expression$/.test(args[index - 1] ?? '');
  const options = args.filter((arg, index) => arg.startsWith('-') && !isScript(index));
  const given = args.filter((_, index) => isScript(index));
  const operands = args.filter((arg, index) => !arg.startsWith('-') && !isScript(index));
  const has = (option: RegExp) => options.some((each) => option.test(each));
  return {
    scripts: given.length > 0 ? given : operands.slice(0, 1),
    files: given.length > 0 ? operands : operands.slice(1),
    isInPlace: has(/^-[a-zA-Z]*i|^--in-place/),
    isExtended: has(/^-[a-hj-zA-Z]*[rE]|^--regexp-extended/),
    isUnderstood: !has(/^-[a-hj-z]*[nfz]/),
  };
}

const COMMAND =
  /\s*(?:\/((?:[^/\\]|\\.)*)\/)?\s*(?:s([^\w\s\\])((?:(?!\2)[^\\]|\\.)*)\2((?:(?!\2)[^\\]|\\.)*)\2([gI]*)|(d)|([aci])\\?\s*(.*))\s*(?:;|$)/gy;

/** Applies sed's commands `s`, `d`, `a`, `i` and `c`. Returns undefined for any other. */
export function applySed(text: Text, call: SedCall): Text | undefined {
  let result: Text | undefined = call.isUnderstood ? text : undefined;
  for (const script of call.scripts) {
    const commands = [...script.matchAll(COMMAND)];
    if (commands.map(([whole]) => whole).join('') !== script) return undefined;
    for (const command of commands) result &&= applyCommand(result, command, call.isExtended);
  }
  return result;
}

function applyCommand(text: Text, command: RegExpMatchArray, isExtended: boolean) {
  const [, address = '', , pattern, replacement = '', flags = '', deletes, adds, added = ''] =
    command;
  if (!isKnown(address + (pattern ?? ''))) return undefined;
  const edit = (line: string, search: RegExp): string => {
    if (deletes) return '';
    if (adds) return { a: `${line}\n${added}\n`, i: `${added}\n${line}\n` }[adds] ?? `${added}\n`;
    const withGroups = replacement.replaceAll(/\\(.)|[&$]/g, (whole, escaped?: string) => {
      if (escaped === undefined) return whole === '&' ? '$&' : '$$';
      return /\d/.test(escaped)
        ? `$${escaped}`
        : ({ n: '\n', t: '\t', $: '$$' }[escaped] ?? escaped);
    });
    return `${line.replace(search, withGroups)}\n`;
  };
  return withPattern(toJavaScript(address, isExtended), '', (where) => {
    const search = new RegExp(toJavaScript(pattern || address, isExtended), flags.toLowerCase());
    return mapLines(text, (line) => {
      const bare = line.replace(/\n$/, '');
      return where.test(bare) ? edit(bare, search) : line;
    });
  })?.result;
}

const CLASSES: Readonly<Record<string, string>> = {
  '[:space:]': '\\s',
  '[:blank:]': ' \\t',
  '[:digit:]': '\\d',
  '[:alpha:]': 'a-zA-Z',
  '[:alnum:]': 'a-zA-Z\\d',
};

/** In a basic regular expression, it is the backslash that makes these characters special. */
function toJavaScript(pattern: string, isExtended: boolean): string {
  return pattern.replaceAll(/\[:\w+:\]|\\.|[(){}+?|]/g, (token) => {
    if (token.startsWith('[')) return CLASSES[token] ?? token;
    if (isExtended || !/[(){}+?|]$/.test(token)) return token;
    return token.length === 2 ? token.slice(1) : `\\${token}`;
  });
}
