import { copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join, parse, relative } from 'node:path';
import { statOf, writeDraft } from '../../base/paths.ts';
import type { LoadContext } from '../context.ts';
import { type Kustomization, namesPath, pathsNamedBy, withIncluded } from './kustomization.ts';

/** Returns the folder to build: the overlay's own, or a copy if any of its files has a draft. */
export function copiedIfDrafted(
  overlay: Kustomization,
  root: string,
  context: LoadContext,
): string {
  const drafts = context.draftsAmong((path) => namesPath(overlay, path));
  if (drafts.length === 0) return overlay.folder;
  const inCopy = (path: string) => join(root, relative(parse(path).root, path));
  const named = new Set(pathsNamedBy(withIncluded(overlay)));
  for (const path of [...named].filter((each) => statOf(each)?.isFile())) {
    mkdirSync(dirname(inCopy(path)), { recursive: true });
    copyFileSync(path, inCopy(path));
  }
  for (const [path, text] of drafts) writeDraft(inCopy(path), text);
  return inCopy(overlay.folder);
}
