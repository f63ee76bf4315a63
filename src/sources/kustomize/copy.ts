import { copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join, parse, relative } from 'node:path';
import { statOf, writeDraft } from '../../base/paths.ts';
import type { LoadContext } from '../context.ts';
import { type Kustomization, namesPath, withIncluded } from './kustomization.ts';

/**
 * The folder to build: the overlay's own, or if any of its files has a draft, that of a copy of all
 * that it names.
 */
export function copiedIfDrafted(
  overlay: Kustomization,
  root: string,
  context: LoadContext,
): string {
  const drafts = context.draftsAmong((path) => namesPath(overlay, path));
  if (drafts.length === 0) return overlay.folder;
  const staged = (path: string) => join(root, relative(parse(path).root, path));
  const named = new Set([...withIncluded(overlay)].flatMap(({ paths }) => [...paths.keys()]));
  for (const path of [...named].filter((each) => statOf(each)?.isFile())) {
    mkdirSync(dirname(staged(path)), { recursive: true });
    copyFileSync(path, staged(path));
  }
  for (const [path, text] of drafts) writeDraft(staged(path), text);
  return staged(overlay.folder);
}
