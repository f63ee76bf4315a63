import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../source/problem.ts';
import { complaintIn, runProgram } from './program.ts';

/**
 * Writes out a commit of a repository, through an index of its own, so that the user's work tree,
 * index and stash are never touched.
 * @returns The folder that stands for the repository.
 */
export async function exportCommit(
  repository: string,
  ref: string,
  temporary: string,
): Promise<string> {
  const tree = join(realpathSync(temporary), 'tree');
  // The marker makes it a repository to our own loaders, which stay inside one.
  mkdirSync(join(tree, '.git'), { recursive: true });
  const env = { GIT_INDEX_FILE: join(temporary, 'index'), GIT_LFS_SKIP_SMUDGE: '1' };
  const settings = [
    'core.fsmonitor=false',
    'core.sparseCheckout=false',
    `core.hooksPath=${temporary}`,
  ];
  const git = async (...args: readonly string[]) => {
    const outcome = await runProgram(
      'git',
      [...settings.flatMap((each) => ['-c', each]), ...args],
      { cwd: repository, env },
    );
    if (outcome.type === 'done') return outcome.output.trim();
    if (outcome.type === 'missing')
      throw new InputError(`git is needed for --against ${ref}, and is not on PATH.`);
    throw new InputError(
      `--against ${ref} is neither a path nor a commit of this repository (${complaintIn(outcome.reason)}). In a shallow clone, fetch it first.`,
    );
  };
  await git('read-tree', await git('rev-parse', '--verify', '--end-of-options', `${ref}^{tree}`));
  await git('checkout-index', '--all', `--prefix=${tree}/`);
  return tree;
}

/** Chart dependencies that were fetched into the work tree, and so are in no commit. */
export async function untrackedArchives(repository: string): Promise<string[]> {
  const outcome = await runProgram(
    'git',
    ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--others', ':(glob)**/charts/*.tgz'],
    { cwd: repository },
  );
  return outcome.type === 'done' ? outcome.output.split('\0').filter(Boolean) : [];
}
