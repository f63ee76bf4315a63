import type { Redirection } from 'unbash';
import { type Files, resolvePath } from '../files.ts';
import { sliceText, type Text, textOfWord } from '../text.ts';
import { writeFile } from './effects/write.ts';
import { expandParts, expandWord } from './expand.ts';
import type { State } from './state.ts';

/** What a command reads: from its redirections if it has any, else from the pipe. */
export function inputOf(
  redirects: readonly Redirection[],
  piped: Text | undefined,
  state: State,
  text: Text,
): Text | undefined {
  const redirect = redirects.findLast(({ operator }) => operator.startsWith('<'));
  if (!redirect) return piped;
  if (redirect.type === 'HereDoc') {
    const { parts, pos, end } = redirect.body;
    const written = sliceText(text, pos, end);
    return parts
      ? textOfWord({ value: expandParts(parts, state), at: text.at(redirect.pos, redirect.end) })
      : written;
  }
  const target = redirect.target ? expandWord(redirect.target, state) : '';
  return redirect.type === 'HereString'
    ? textOfWord({ value: `${target}\n`, at: text.at(redirect.pos, redirect.end) })
    : state.files.read(resolvePath(state.folder, target));
}

/** The files once a command's output has gone where it is redirected. */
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
  return writeFile(
    state,
    expandWord(redirect.target, state),
    output,
    redirect.operator.endsWith('>>'),
  );
}
