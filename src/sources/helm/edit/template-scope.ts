import { ACTION, blockKeywordOf, codeOfAction } from '../template-lines.ts';

/** One level of a template's blocks. The outermost is the file, which nothing opens. */
export interface Scope {
  /** The code of the `if`, `with` or `range`, and of each `else` up to the arm in question. */
  readonly openings: string[];
  /** The code that has declared or changed variables in it. */
  readonly statements: string[];
}

const DECLARATION = /^(\$\w+)\s*:=/;
const ASSIGNMENT = /^\$\w+\s*=|^\$_\s*:=/;

/** Returns the blocks that are open at an offset, outermost first, with what they have done to variables. */
export function scopesAt(template: string, offset: number): Scope[] {
  const scopes: Scope[] = [{ openings: [], statements: [] }];
  /** For each open block, all of its code that prints nothing, in order. */
  const histories: string[][] = [[]];
  for (const [action] of template.slice(0, offset).matchAll(ACTION)) {
    const code = codeOfAction(action);
    const [scope, history] = [scopes.at(-1), histories.at(-1)];
    const keyword = blockKeywordOf(action);
    if (keyword === 'else') {
      scope?.openings.push(code);
      scope?.statements.splice(0);
      history?.push(code);
    } else if (keyword === 'end' && scopes.length > 1) {
      scopes.pop();
      const closed = [...(histories.pop() ?? []), code];
      // A block that has ended matters only if it changed a variable from outside it.
      const kept =
        closed.some((each) => ASSIGNMENT.test(each)) && !closed[0]?.startsWith('define')
          ? closed
          : [];
      scopes.at(-1)?.statements.push(...kept);
      histories.at(-1)?.push(...kept);
    } else if (keyword !== undefined && keyword !== 'end') {
      scopes.push({ openings: [code], statements: [] });
      histories.push([code]);
    } else if (DECLARATION.test(code) || ASSIGNMENT.test(code)) {
      scope?.statements.push(code);
      history?.push(code);
    }
  }
  return scopes;
}

/** Returns lines that put a body within these blocks, with the variables that it needs. */
export function withinScopes(scopes: readonly Scope[], body: readonly string[]): string[] {
  const lines = [
    ...body,
    ...scopes.flatMap(({ openings }) => (openings.length > 0 ? '{{- end }}' : [])),
  ];
  for (const code of scopes
    .flatMap(({ openings, statements }) => [...openings, ...statements])
    .toReversed()) {
    const variable = ASSIGNMENT.test(code) ? undefined : DECLARATION.exec(code)?.[1];
    const isUsed =
      variable === undefined || lines.some((line) => line.match(/\$\w+/g)?.includes(variable));
    if (isUsed) lines.unshift(`{{- ${code} }}`);
  }
  return lines;
}
