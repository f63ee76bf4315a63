/** Stands for whatever an action prints. */
export const PRINTED = '\0';

/** One arm of an `if`, `with` or `range`. */
export interface Branch {
  /** Identifies the block, and so is the same for all of its arms. */
  readonly block: number;
  readonly arm: number;
}

/** A line of a template that prints something. */
export interface TemplateLine {
  /** The offset of its first character that is not a space. */
  readonly start: number;
  readonly indent: number;
  /** The line's text up to its first action. That action and all after it become `PRINTED`. */
  readonly text: string;
  readonly branches: readonly Branch[];
}

export const ACTION =
  /\{\{(?:-\s)?\s*\/\*[\s\S]*?\*\/\s*-?\}\}|\{\{(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^"`}]|\}(?!\}))*\}\}/g;
/** Matches one character, so that offsets can be counted. The CR of a CRLF stays on its line. */
const LINE_END = /\n|\r(?!\n)/;
const PRINTS_NOTHING = /^(\/\*|\$\w*\s*:?=|fail\b|break\b|continue\b)/;

/** Returns an action without its braces and the marks that trim space. */
export function codeOfAction(action: string): string {
  return action.replaceAll(/^\{\{-?|-?\}\}$/g, '').trim();
}

/** Returns the word with which an action opens, continues or ends a block. */
export function blockKeywordOf(action: string): string | undefined {
  return /^\{\{-?\s*(if|with|range|define|block|else|end)\b/.exec(action)?.[1];
}

/** Returns the offset of each place where a template writes a key. */
export function offsetsOfKey(key: string, template: string): number[] {
  const offsets: number[] = [];
  for (let at = template.indexOf(`${key}:`); at !== -1; at = template.indexOf(`${key}:`, at + 1))
    if (/^[\s{,}]?$/.test(template.charAt(at - 1))) offsets.push(at);
  return offsets;
}

/** Reads a Go template as lines of YAML, without evaluating it. Named templates are left out. */
export function templateLines(template: string): TemplateLine[] {
  const lines: TemplateLine[] = [];
  const open: (Branch & { readonly isDefinition: boolean })[] = [];
  let line: { start: number; indent: number; text: string; branches: Branch[] } | undefined;
  let indent = 0;

  function print(text: string, start: number, at = indent): void {
    if (open.some(({ isDefinition }) => isDefinition)) return;
    if (!line) lines.push((line = { start, indent: at, text: '', branches: [...open] }));
    if (!line.text.endsWith(PRINTED)) line.text += text;
  }

  function literal(from: number, to: number): void {
    let start = from;
    for (const [index, part] of template.slice(from, to).split(LINE_END).entries()) {
      if (index > 0) [line, indent] = [undefined, 0];
      const spaces = line ? 0 : part.length - part.trimStart().length;
      indent += spaces;
      if (spaces < part.length) print(part.slice(spaces), start + spaces);
      start += part.length + 1;
    }
  }

  function action(source: string, start: number): void {
    const body = source.replace(/^\{\{-?\s*/, '');
    const keyword = blockKeywordOf(source);
    if (!keyword) {
      const indented = /\bn?indent\s+(\d+)/.exec(body)?.[1];
      if (!PRINTS_NOTHING.test(body)) print(PRINTED, start, indented ? Number(indented) : indent);
      return;
    }
    // What follows on this line is printed only sometimes.
    if (line) print(PRINTED, start);
    const closed = keyword === 'else' || keyword === 'end' ? open.pop() : undefined;
    if (keyword === 'else' && closed) open.push({ ...closed, arm: closed.arm + 1 });
    else if (keyword !== 'end') {
      open.push({ block: start, arm: 0, isDefinition: keyword === 'define' });
    }
  }

  let from = 0;
  for (const { 0: source, index } of template.matchAll(ACTION)) {
    literal(from, index);
    action(source, index);
    from = index + source.length;
  }
  literal(from, template.length);
  return lines;
}
