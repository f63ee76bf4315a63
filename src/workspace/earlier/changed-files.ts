import { readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isInside, isLink, statOf } from '../../base/paths.ts';
import { entriesOrNone } from '../../sources/best-effort.ts';
import { filesInWorkTree } from '../git-tree.ts';

export interface FileComparison {
  /** The files that were edited, added or removed, also under each name that a link gives them. */
  readonly changed: readonly string[];
  readonly all: readonly string[];
}

/**
 * Compares the work tree with an exported commit, and gives paths relative to both. It reads the files
 * itself, because `git diff` would run the repository's filters and rewrite the user's index.
 * @returns Undefined if git cannot list the work tree.
 */
export async function compareFiles(
  repository: string,
  tree: string,
): Promise<FileComparison | undefined> {
  const present = await filesOf(repository, '');
  if (!present) return undefined;
  const all = [...new Set([...filesBelow(tree, ''), ...present])];
  const changed = all.filter((name) => !isSame(join(repository, name), join(tree, name)));
  const real = realpathSync(repository);
  const throughLinks = all
    .filter((name) => isLink(join(repository, name)) && statOf(join(repository, name)))
    .flatMap((link) => {
      const target = realpathSync(join(repository, link));
      return changed
        .filter((name) => isInside(target, join(real, name)))
        .map((name) => join(link, relative(target, join(real, name))));
    });
  return { changed: [...changed, ...throughLinks], all };
}

/** git lists a submodule as one entry, so each is asked for its own files. */
async function filesOf(repository: string, folder: string): Promise<string[] | undefined> {
  const names = await filesInWorkTree(join(repository, folder));
  if (!names) return undefined;
  const files: string[] = [];
  for (const name of names.map((each) => join(folder, each))) {
    const path = join(repository, name);
    if (!statOf(path)?.isDirectory() || isLink(path)) files.push(name);
    else if (statOf(join(path, '.git'))) {
      const inner = await filesOf(repository, name);
      if (!inner) return undefined;
      for (const each of inner) files.push(each);
    }
  }
  return files;
}

function filesBelow(tree: string, folder: string): string[] {
  return entriesOrNone(join(tree, folder)).flatMap((entry) => {
    const name = join(folder, entry.name);
    return entry.isDirectory() ? filesBelow(tree, name) : name;
  });
}

function isSame(one: string, other: string): boolean {
  try {
    if (isLink(one) || isLink(other)) return readlinkSync(one) === readlinkSync(other);
    const [a, b] = [statOf(one), statOf(other)];
    if (!a?.isFile() || !b?.isFile()) return a === b;
    return a.size === b.size && readFileSync(one).equals(readFileSync(other));
  } catch {
    return false;
  }
}
