import { type Dirent, existsSync, readdirSync, realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { compareText } from '../base/collections.ts';
import { isInside, isReallyInside, repositoryOf, statOf, upFrom } from '../base/paths.ts';
import { reasonOf } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import type { LoadContext } from './context.ts';
import { TrackedFiles } from './tracked-files.ts';

interface IgnoreFile {
  readonly folder: string;
  readonly rules: Ignore;
}

const OUTSIDE = new Unseen(
  'left-out',
  'Symbolic links that lead out of the repository, which were not followed',
);

/** Lists a folder's files in a fixed order, except what git ignores or package managers fetch. */
export function walk(root: string, context: LoadContext, maxDepth = Infinity): string[] {
  const repository = repositoryOf(root);
  const realRoot = realpathSync(root);
  const boundary = repository ? realpathSync(repository) : realRoot;
  const followed = new Set<string>();
  const files: string[] = [];
  const tracked = new TrackedFiles(context);
  const isExcluded = context.options.isExcluded(root) ? () => false : context.options.isExcluded;

  function visit(
    folder: string,
    inherited: readonly IgnoreFile[],
    depth = 0,
    isInIgnored = false,
  ): void {
    if (depth > maxDepth) return;
    const ignores = [...inherited, ...readIgnoreFile(folder, '.gitignore', context)];
    for (const entry of entriesOf(folder, context)) {
      const path = join(folder, entry.name);
      const stats = entry.isSymbolicLink() ? statOf(path) : entry;
      const isFolder = stats?.isDirectory() === true;
      if (stats && !isFolder && !stats.isFile()) continue;
      const isMatched = isInIgnored || isIgnored(path, isFolder, ignores);
      if (isExcluded(path) || (isFolder && isThirdPartyFolder(path, entry.name))) continue;
      if (isMatched && !tracked.has(path)) continue;
      if (entry.isSymbolicLink() && stats && !mayFollow(path, isFolder)) continue;
      if (isFolder) visit(path, ignores, depth + 1, isMatched && !entry.isSymbolicLink());
      // A broken link is kept, so that it is reported if it looks like something to read.
      else files.push(path);
    }
  }

  function mayFollow(link: string, isFolder: boolean): boolean {
    const target = realpathSync(link);
    if (!isInside(boundary, target)) {
      if (isFolder || /\.(ya?ml|json)$/i.test(link)) {
        context.unseen.push(OUTSIDE.about(context.nameOf(link)));
      }
      return false;
    }
    if (!isFolder) return true;
    if (isInside(realRoot, target) || isInside(target, realRoot) || followed.has(target))
      return false;
    followed.add(target);
    return true;
  }

  const above = ignoresAbove(root, repository, context);
  // Naming an ignored or excluded folder, such as a build's output, asks for what is in it.
  visit(root, isIgnored(root, true, above) ? [] : above);
  return files;
}

function entriesOf(folder: string, context: LoadContext): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).toSorted((a, b) =>
      compareText(a.name, b.name),
    );
  } catch (error) {
    const location = { file: context.nameOf(folder) };
    context.problems.push({ message: `Cannot read this folder: ${reasonOf(error)}.`, location });
    return [];
  }
}

function isThirdPartyFolder(folder: string, name: string): boolean {
  if (name === 'vendor')
    return ['modules.txt', 'autoload.php'].some((file) => existsSync(join(folder, file)));
  return name === '.git' || name === 'node_modules' || name === '.terraform';
}

function ignoresAbove(
  root: string,
  repository: string | undefined,
  context: LoadContext,
): IgnoreFile[] {
  if (!repository) return [];
  const folders = [...upFrom(root)].filter(
    (folder) => folder !== root && isInside(repository, folder),
  );
  return [
    ...readIgnoreFile(repository, '.git/info/exclude', context),
    ...folders.toReversed().flatMap((folder) => readIgnoreFile(folder, '.gitignore', context)),
  ];
}

function readIgnoreFile(folder: string, name: string, context: LoadContext): IgnoreFile[] {
  const path = join(folder, name);
  const isOwn = statOf(path)?.isFile() && isReallyInside(folder, path);
  const file = isOwn ? context.attempt(() => context.read(path)) : undefined;
  return file
    ? [{ folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(file.text) }]
    : [];
}

/** The innermost ignore file with a matching pattern decides, as in git. */
function isIgnored(path: string, isFolder: boolean, ignores: readonly IgnoreFile[]): boolean {
  for (const { folder, rules } of ignores.toReversed()) {
    const relativePath = path.slice(folder.length).split(sep).filter(Boolean).join('/');
    if (relativePath === '') continue;
    const { ignored, unignored } = rules.test(isFolder ? `${relativePath}/` : relativePath);
    if (ignored || unignored) return ignored;
  }
  return false;
}
