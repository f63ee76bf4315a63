import { type Change, rewrite } from '../../base/change.ts';
import { type Locatable, SourceFile } from '../../base/source-file.ts';
import { indentAt, insertion, startOfComments, startsLine } from '../../base/text-edit.ts';
import { textOfFile } from '../../container/text.ts';
import { type Directive, parseNginx } from './parse.ts';

/** Adds an exact location to a server, ahead of the location that holds a directive. */
export function addLocation(
  beside: Locatable,
  path: string,
  directives: readonly string[],
): Change {
  return rewrite(beside, (text, { start }) => {
    const around = directivesAround(parseNginx(textOfFile(new SourceFile('', text))) ?? [], start);
    const location = around.find(({ name }) => name === 'location');
    if (!location) return undefined;
    const at = startOf(location);
    if (!startsLine(text, at))
      return insertion(at, `location = ${path} { ${directives.join('; ')}; } `);
    const indent = indentAt(text, at);
    const inner = indentAt(text, startOf(location.block[0] ?? location));
    const deeper = inner.length > indent.length ? inner : `${indent}  `;
    const body = directives.map((directive) => `${deeper}${directive};\n`).join('');
    return insertion(
      startOfComments(text, at),
      `${indent}location = ${path} {\n${body}${indent}}\n\n`,
    );
  });
}

/** Returns the directive that starts at an offset, after its enclosing blocks, or an empty list. */
function directivesAround(block: readonly Directive[], offset: number): Directive[] {
  const directive = block.findLast((each) => startOf(each) <= offset);
  if (!directive) return [];
  if (startOf(directive) === offset) return [directive];
  const inner = directivesAround(directive.block, offset);
  return inner.length > 0 ? [directive, ...inner] : [];
}

function startOf({ at }: Directive): number {
  return at.locate().range?.start ?? 0;
}
