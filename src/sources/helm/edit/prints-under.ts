import { endOfLine, startOfLine } from '../../../base/text-edit.ts';
import { offsetsOfKey } from '../template-lines.ts';
import { type Template, type Use, usesOf } from '../values/references.ts';

/** A helper's output may be indented by this much more than the key that it stands below. */
const DEEPEST_CHILD = 4;

/** Returns the actions that print the value of a key, or some of its entries, wherever a template has that key. */
export function printsUnder(key: string, template: Template): Use[] {
  const { text } = template;
  const uses = usesOf(template).filter(({ isCondition }) => !isCondition);
  return offsetsOfKey(key, text).flatMap((at) => {
    const indent = at - startOfLine(text, at);
    const lineEnd = endOfLine(text, at);
    const next = new RegExp(`\\n {0,${indent}}(?!\\{\\{|- )[^\\s#]|$`, 'g');
    next.lastIndex = lineEnd;
    const end = next.exec(text)?.index ?? lineEnd;
    const isChild = ({ start }: Use) => {
      const line = text.slice(startOfLine(text, start), endOfLine(text, start));
      const depth = Number(/\bn?indent (\d+)/.exec(line)?.[1] ?? line.search(/\S/));
      return (
        line.trimStart().startsWith('{{') &&
        depth <= indent + DEEPEST_CHILD &&
        !endsInListAt(depth, text.slice(lineEnd, startOfLine(text, start)))
      );
    };
    return uses.filter(
      (use) => use.start > at && use.start < end && (use.start < lineEnd || isChild(use)),
    );
  });
}

/**
 * Whether some lines end within a list that has its key and its dashes at one depth. A value that is
 * printed there is meant for more items. A mapping in it would render as the list's neighbours, by accident.
 */
function endsInListAt(depth: number, text: string): boolean {
  const lines = text.split('\n').filter((line) => /^\s*(?!\{\{)[^\s#]/.test(line));
  const keyAt = lines.findLastIndex((line) => line.search(/[^\s-]/) <= depth);
  const [key = '', first] = lines.slice(keyAt);
  return (
    keyAt !== -1 &&
    key.search(/[^\s-]/) === depth &&
    /:\s*(#|$)/.test(key) &&
    (first === undefined || first.startsWith(`${' '.repeat(depth)}- `))
  );
}
