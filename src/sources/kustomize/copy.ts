import { copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join, parse, relative } from 'node:path';
import { statOf } from '../../base/paths.ts';
import { writeDraft } from '../../base/temporary-folder.ts';
import { type Kustomization, pathsNamedBy, withIncluded } from './kustomization.ts';

/** Returns the folder to build: the overlay's own, or a copy if some of its files get other texts. */
export function stagedIfChanged(
  overlay: Kustomization,
  texts: readonly (readonly [path: string, text: string])[],
  root: string,
): string {
  if (texts.length === 0) return overlay.folder;
  const inCopy = (path: string) => join(root, relative(parse(path).root, path));
  const named = new Set(pathsNamedBy(withIncluded(overlay)));
  for (const path of [...named].filter((each) => statOf(each)?.isFile())) {
    mkdirSync(dirname(inCopy(path)), { recursive: true });
    copyFileSync(path, inCopy(path));
  }
  for (const [path, text] of texts) writeDraft(inCopy(path), text);
  mkdirSync(inCopy(overlay.folder), { recursive: true });
  return inCopy(overlay.folder);
}
