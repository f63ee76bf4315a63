import { type Files, resolvePath } from '../../files.ts';
import type { ProcessContext } from '../../launch.ts';
import { isKnown, joinTexts, type Text } from '../../text.ts';

const LONGEST_FILE = 2 ** 20;

/** @param text What is written, or undefined if we cannot tell. */
export function writeFile(
  { files, folder }: ProcessContext,
  name: string,
  text: Text | undefined,
  appends: boolean,
): Files {
  const path = resolvePath(folder, name);
  if (!isKnown(path) || path.startsWith('/dev/')) return files;
  const before = appends ? files.lookUp(path) : undefined;
  if (!text || before === 'opaque') return files.put(path, 'opaque');
  const whole = typeof before === 'object' ? joinTexts(before, [text]) : text;
  return files.put(path, whole.content.length > LONGEST_FILE ? 'opaque' : whole);
}
