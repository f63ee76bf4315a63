import { copyFileSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { confinedTo } from '../base/git.ts';
import { statOf } from '../base/paths.ts';
import { InputError } from '../base/problem.ts';
import { errorSummaryOf, runProgram } from '../base/program.ts';
import { Unseen } from '../base/unseen.ts';

const FILTERED = new Unseen(
  'left-out',
  'Files that git would pass through a filter, which was not run',
);
const SUBMODULES = new Unseen('left-out', 'Submodules whose earlier commit is not here');
const MAY_BE_INPUT = /\.(ya?ml|json|tpl|tgz)$/i;
const SUBMODULE_ENTRY = /^160000 (\w+) \d\t(.*)$/s;

/**
 * Writes out a commit of a repository, through an index of its own, so that the user's work tree,
 * index and stash are never touched.
 * @returns The folder that holds the commit, and what could not be written out.
 */
export async function exportCommit(
  repository: string,
  ref: string,
  temporary: string,
): Promise<{ tree: string; unseen: Unseen[] }> {
  // An environment can be named after the repository's folder, so the copy has the same name.
  const tree = join(realpathSync(temporary), 'tree', basename(repository));
  return { tree, unseen: await writeTree(realpathSync(repository), ref, tree, temporary) };
}

async function writeTree(
  repository: string,
  ref: string,
  tree: string,
  temporary: string,
): Promise<Unseen[]> {
  // An empty .git folder marks the tree as a repository, which our loaders never leave.
  mkdirSync(join(tree, '.git'), { recursive: true });
  const env = {
    ...confinedTo(repository),
    ...(await withoutFilters(repository)),
    GIT_INDEX_FILE: join(temporary, 'index'),
  };
  const settings = [
    'core.fsmonitor=false',
    'core.sparseCheckout=false',
    `core.hooksPath=${temporary}`,
  ];
  const git = async (args: readonly string[], input?: string) => {
    const outcome = await runProgram(
      'git',
      [...settings.flatMap((each) => ['-c', each]), ...args],
      { cwd: repository, env, input },
    );
    if (outcome.type === 'done') return outcome.output.trim();
    if (outcome.type === 'missing')
      throw new InputError(`git is needed for --against ${ref}, and is not on PATH.`);
    throw new InputError(
      `--against ${ref} is neither a path nor a commit of this repository (${errorSummaryOf(outcome.reason)}). In a shallow clone, fetch it first.`,
    );
  };
  await git([
    'read-tree',
    await git(['rev-parse', '--verify', '--end-of-options', `${ref}^{tree}`]),
  ]);
  await git(['checkout-index', '--all', `--prefix=${tree}/`]);

  const entries = (await git(['ls-files', '-z', '--stage'])).split('\0');
  const inputs = entries
    .map((entry) => entry.slice(entry.indexOf('\t') + 1))
    .filter((path) => MAY_BE_INPUT.test(path));
  const attributes = await git(
    ['check-attr', '--cached', '--stdin', '-z', 'filter'],
    inputs.join('\0'),
  );
  const unseen = [...attributes.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)]
    .filter(([, , filter]) => filter !== 'unspecified' && filter !== 'unset')
    .map(([, subject = '']) => FILTERED.about(subject));
  // Filtered files, such as encrypted ones, come from the work tree, so the rest can be compared.
  for (const { subject } of unseen) {
    const [from, to] = [join(repository, subject), join(tree, subject)];
    if (isPlainFile(from) && isPlainFile(to)) copyFileSync(from, to);
  }

  for (const entry of entries) {
    const [, commit, path] = SUBMODULE_ENTRY.exec(entry) ?? [];
    if (commit === undefined || path === undefined) continue;
    const [from, to] = [join(repository, path), join(tree, path)];
    if (
      !statOf(join(from, '.git')) ||
      !statOf(to) ||
      [from, to].some((each) => realpathSync(each) !== each)
    )
      continue;
    try {
      const inner = await writeTree(from, commit, to, temporary);
      unseen.push(...inner.map((each) => each.about(`${path}/${each.subject}`)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      unseen.push(SUBMODULES.about(path));
    }
  }
  return unseen;
}

function isPlainFile(path: string): boolean {
  return statOf(path)?.isFile() === true && realpathSync(path) === path;
}

/** Returns variables that turn off git's filters, which are commands run on each file it writes. */
async function withoutFilters(repository: string): Promise<Record<string, string>> {
  const outcome = await runProgram('git', ['config', '-z', '--name-only', '--list'], {
    cwd: repository,
    env: confinedTo(repository),
  });
  const filters = (outcome.type === 'done' ? outcome.output.split('\0') : []).filter((key) =>
    /^filter\..*\.(smudge|clean|process|required)$/s.test(key),
  );
  // Variables are used because -c would split a filter's name at an equals sign.
  const first = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(first + filters.length)],
    ...filters.flatMap((key, index): [string, string][] => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, ''],
    ]),
  ]);
}

/** Lists the chart dependencies that were fetched into the work tree, and so are in no commit. */
export async function untrackedArchives(repository: string): Promise<string[]> {
  const outcome = await runProgram(
    'git',
    ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--others', ':(glob)**/charts/*.tgz'],
    { cwd: repository, env: confinedTo(repository) },
  );
  return outcome.type === 'done' ? outcome.output.split('\0').filter(Boolean) : [];
}

/** Lists what git tracks or would add, relative to the repository. It is undefined if git fails. */
export async function filesInWorkTree(repository: string): Promise<string[] | undefined> {
  const outcome = await runProgram(
    'git',
    ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'],
    { cwd: repository, env: confinedTo(repository) },
  );
  return outcome.type === 'done' ? outcome.output.split('\0').filter(Boolean) : undefined;
}
