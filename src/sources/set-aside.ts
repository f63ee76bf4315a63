import { sep } from 'node:path';
import { Unseen } from '../base/unseen.ts';
import type { LoadContext } from './context.ts';

const SET_ASIDE = new Unseen(
  'not-deployed',
  'Test fixtures and archived folders, unless something deploys them; name one to check it',
);
/** A folder named "test" is not among these, since that is a common name for an environment. */
const FOLDER =
  /[\\/][._]*(tests?[-_\\/]?data|(test[-_]?)?fixtures|tests__|(?<=\.)\w+-tests?|archived?|archives|deprecated)_*(?=[\\/])/i;
const MAY_BE_MANIFEST = /\.ya?ml$/i;

/** Leaves out the files in folders whose names say that they run nowhere. Only what is below the given path counts. */
export function withoutSetAside(
  paths: readonly string[],
  given: string,
  context: LoadContext,
): string[] {
  const folders = new Set<string>();
  const start = given.endsWith(sep) ? given.length - 1 : given.length;
  const kept = paths.filter((path) => {
    const match = FOLDER.exec(path.slice(start));
    if (match && MAY_BE_MANIFEST.test(path))
      folders.add(path.slice(0, start + match.index + match[0].length));
    return !match;
  });
  for (const folder of folders) context.unseen.push(SET_ASIDE.about(context.nameOf(folder)));
  return kept;
}
