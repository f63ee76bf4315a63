import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getOrCreate } from '../base/collections.ts';
import { confinedTo } from '../base/git.ts';
import { LIMITS } from '../base/limits.ts';
import { repositoryOf, statOf } from '../base/paths.ts';
import { Unseen } from '../base/unseen.ts';
import type { LoadContext } from './context.ts';

const NO_LISTING = new Unseen(
  'left-out',
  'Files that match a .gitignore, since git could not say which of them it tracks',
);

/** Knows what git tracks, which no ignore file applies to. It runs git once for each repository. */
export class TrackedFiles {
  readonly #byRepository = new Map<string, Pick<ReadonlySet<string>, 'has'>>();

  constructor(private readonly context: LoadContext) {}

  /** Whether git tracks this file, or a file in this folder. */
  has(path: string): boolean {
    const repository = repositoryOf(dirname(path));
    if (repository === undefined) return false;
    return getOrCreate(this.#byRepository, repository, () => this.#list(repository)).has(path);
  }

  #list(repository: string): Pick<ReadonlySet<string>, 'has'> {
    const marker = join(repository, '.git');
    if (statOf(marker)?.isDirectory() && !existsSync(join(marker, 'index'))) {
      // A commit that was written out for --against has an empty .git, and only tracked files.
      const isExport = this.context.options.isEarlier === true && !existsSync(join(marker, 'HEAD'));
      return { has: () => isExport };
    }
    const { status, stdout } = spawnSync('git', ['-c', 'core.fsmonitor=false', 'ls-files', '-z'], {
      cwd: repository,
      env: { ...process.env, ...confinedTo(repository) },
      encoding: 'utf8',
      maxBuffer: Infinity,
      timeout: LIMITS.programSeconds * 1000,
    });
    const paths = new Set([repository]);
    if (status !== 0) {
      this.context.unseen.push(NO_LISTING.about(this.context.nameOf(repository)));
      return paths;
    }
    for (const name of stdout.split('\0'))
      for (let path = join(repository, name); !paths.has(path); path = dirname(path))
        paths.add(path);
    return paths;
  }
}
