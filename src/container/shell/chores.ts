import { childOf } from '../../base/field.ts';
import type { Launch } from '../launch.ts';
import { isUtility } from './children.ts';
import { interpret } from './interpret.ts';
import { shellCallOf, startOf } from './scripts.ts';

const DEEPEST_SUBSTITUTION = 4;

/** Whether a launch is a utility, or a shell whose script was read whole and starts nothing else. */
export function runsOnlyUtilities(launch: Launch): boolean {
  if (isUtility(launch)) return true;
  const call = shellCallOf(launch);
  const text = call?.script;
  if (!call || !text) return false;
  const hasOnlyUtilities = (content: string, depth: number): boolean => {
    const { script, commands, endings } = interpret(
      { content, at: (start, end) => text.at(start, end) },
      startOf(launch, call),
    );
    return (
      script !== undefined &&
      endings.length > 0 &&
      endings.every(({ hasUnreadCode }) => !hasUnreadCode) &&
      commands.every((each) => isUtility(each)) &&
      // The interpreter does not run what `$(…)` holds.
      substitutionsIn(script.syntax).every(
        (each) => depth < DEEPEST_SUBSTITUTION && hasOnlyUtilities(each, depth + 1),
      )
    );
  };
  return hasOnlyUtilities(text.content, 0);
}

/** Returns the scripts of the outermost command and process substitutions. */
function substitutionsIn(syntax: object): string[] {
  const found: string[] = [];
  // The parser makes a word's parts on demand, which its `toJSON` does and a walk over keys would not.
  JSON.stringify(syntax, (_key, node: unknown) => {
    const type = childOf(node, 'type');
    if (type !== 'CommandExpansion' && type !== 'ProcessSubstitution') return node;
    found.push(String(childOf(node, 'text')).replace(/^(?:[$<>]\(|`)(.*)[)`]$/s, '$1'));
    return undefined;
  });
  return found;
}
