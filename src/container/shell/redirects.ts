import type { Redirection } from 'unbash';
import { type Files, resolvePath } from '../files.ts';
import { sliceText, type Text, textOfWord } from '../text.ts';
import { writeFile } from './effects/write.ts';
import { expandParts, expandWord } from './expand.ts';
import type { State } from './state.ts';

/** Returns what a command reads: from its redirections if it has any, or else from the pipe. */
export function inputOf(
  redirects: readonly Redirection[],
  piped: Text | undefined,
  state: State,
  text: Text,
): Text | undefined {
  const redirect = redirects.findLast(({ operator }) => operator.startsWith('<'));
  if (!redirect) return piped;
  const at = text.at(redirect.pos, redirect.end);
  if (redirect.type === 'HereDoc') {
    const { parts, pos, end } = redirect.body;
    return parts ? textOfWord({ value: expandParts(parts, state), at }) : sliceText(text, pos, end);
  }
  const target = redirect.target ? expandWord(redirect.target, state) : '';
  return redirect.type === 'HereString'
    ? textOfWord({ value: `${target}\n`, at })
    : state.files.read(resolvePath(state.folder, target));
}

/** Returns the files after a command's output has been written to its redirection. */
export function filesWithOutput(
  redirects: readonly Redirection[],
  output: Text | undefined,
  state: State,
): Files {
  const redirect = redirects.findLast(
    (each) =>
      /^&?>[>|]?$/.test(each.operator) &&
      (each.descriptor?.type !== 'FileDescriptor' || each.descriptor.value === 1),
  );
  if (redirect?.type !== 'Redirect' || !redirect.target) return state.files;
  const appends = redirect.operator.endsWith('>>');
  return writeFile(state, expandWord(redirect.target, state), output, appends);
}
