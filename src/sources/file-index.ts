import { basename, dirname, resolve } from 'node:path';
import { unique } from '../base/collections.ts';
import { statOf } from '../base/paths.ts';
import type { LoadContext } from './context.ts';
import { withoutSetAside } from './set-aside.ts';
import { walk } from './walk.ts';

export const STDIN_PATH = '-';
/** What the file and the unit of standard input are called. */
export const STDIN_NAME = '<stdin>';

/** Makes the user's paths absolute, and leaves out standard input. */
export function pathsOnDisk(paths: readonly string[], cwd: string): string[] {
  return paths.filter((path) => path !== STDIN_PATH).map((path) => resolve(cwd, path));
}

export interface FoundFile {
  readonly path: string;
  /** The path that the user gave, which is this file or a folder above it. */
  readonly given: string;
}

/** Lists the files under the user's paths, and tracks which of them a source has claimed. */
export class FileIndex {
  readonly #claims: ((path: string) => boolean)[] = [];
  /** Folders in which an incomplete object is likely to be a patch, because a kustomization lies there. */
  readonly patchFolders = new Set<string>();

  private constructor(
    readonly all: readonly FoundFile[],
    readonly hasStdin: boolean,
  ) {}

  /** Lists the paths in `context.options.named`. One that does not exist becomes a problem. */
  static of(context: LoadContext, hasStdin: boolean): FileIndex {
    const found = new Map<string, FoundFile>();
    for (const given of unique(context.options.named ?? [])) {
      const stats = statOf(given);
      if (!stats) {
        context.problems.push({
          message: 'There is no such file or folder.',
          location: { file: context.nameOf(given) },
        });
        continue;
      }
      const paths = stats.isDirectory() ? walk(given, context) : [given];
      for (const path of withoutSetAside(paths, given, context))
        if (!found.has(path) || path === given) found.set(path, { path, given });
    }
    return new FileIndex([...found.values()], hasStdin);
  }

  /** Returns the unclaimed folders that hold a file with one of these names. */
  foldersWith(...names: readonly string[]): string[] {
    const paths = this.all.map(({ path }) => path).filter((path) => names.includes(basename(path)));
    return unique(paths.map((path) => dirname(path))).filter((folder) => !this.isClaimed(folder));
  }

  /** Takes files for one source, so that no other reads them as plain manifests. */
  claim(isOwn: (path: string) => boolean): void {
    this.#claims.push(isOwn);
  }

  isClaimed(path: string): boolean {
    return this.#claims.some((isOwn) => isOwn(path));
  }
}
