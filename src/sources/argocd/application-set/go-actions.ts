/** Literal text, or the code between `{{` and `}}`. */
export type Piece = { readonly text: string } | { readonly code: string };

const LITERAL = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'/;
const COMMENT = /\{\{(-\s)?\/\*[^]*?\*\/(\s-)?\}\}/y;
const TOKEN = new RegExp(`${LITERAL.source}|\\}\\}|[^"'\`]`, 'y');

/** Splits a Go template, with trim markers applied and comments left out. An unclosed action gives `undefined`. */
export function piecesOf(template: string): Piece[] | undefined {
  const pieces: Piece[] = [];
  let trimsNext = false;
  for (let at = 0; ;) {
    const start = template.indexOf('{{', at);
    const written = template.slice(at, start === -1 ? undefined : start);
    const text = trimsNext ? written.trimStart() : written;
    if (start === -1) return [...pieces, { text }];
    const trimsLast = /^-\s/.test(template.slice(start + 2, start + 4));
    pieces.push({ text: trimsLast ? text.trimEnd() : text });
    COMMENT.lastIndex = start;
    const isComment = COMMENT.test(template);
    const end = isComment ? COMMENT.lastIndex : endOfAction(template, start + 2);
    if (end === undefined) return undefined;
    trimsNext = /^\s-$/.test(template.slice(end - 4, end - 2));
    const code = template.slice(start + (trimsLast ? 3 : 2), end - (trimsNext ? 3 : 2));
    if (!isComment) pieces.push({ code: code.trim() });
    at = end;
  }
}

function endOfAction(template: string, start: number): number | undefined {
  TOKEN.lastIndex = start;
  for (let token; (token = TOKEN.exec(template));) if (token[0] === '}}') return TOKEN.lastIndex;
  return undefined;
}

/** Changes the code of an action outside its literals. */
export function outsideLiterals(code: string, change: (code: string) => string): string {
  return code
    .split(new RegExp(`(${LITERAL.source})`))
    .map((part, index) => (index % 2 === 0 ? change(part) : part))
    .join('');
}

const ACCESS = /^(?:\$?((?:\.\w+)+)|index\s+\$?(\.|(?:\.\w+)+)((?:\s+(?:"[^"\\]*"|\d+))+))$/;

/** Returns the keys that `.a.b` or `index .a "b" 0` reads, and `undefined` for any other code. */
export function keysReadBy(code: string): (string | number)[] | undefined {
  const [isAccess, fields, indexed, indexes = ''] = ACCESS.exec(code) ?? [];
  if (!isAccess) return undefined;
  return [
    ...(fields ?? indexed ?? '').split('.').filter(Boolean),
    ...[...indexes.matchAll(/"([^"]*)"|\d+/g)].map(([number, key]) => key ?? Number(number)),
  ];
}
