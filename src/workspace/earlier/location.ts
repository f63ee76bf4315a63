import { dirname, join, relative, resolve } from 'node:path';
import {
  folderOf,
  isInside,
  isReallyInside,
  objectionToReading,
  repositoryOf,
  statOf,
} from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { isVirtualFile } from '../../base/source-file.ts';
import { withTemporaryFolder } from '../../base/temporary-folder.ts';
import type { Unseen } from '../../base/unseen.ts';
import { LoadContext, type LoadOptions } from '../../sources/context.ts';
import { pathsOnDisk } from '../../sources/file-index.ts';
import { copyArchiveIfNeeded } from '../../sources/helm/copy.ts';
import { parseUnitName, unitNameOf } from '../../sources/unit-name.ts';
import { exportCommit, untrackedArchives } from '../git-tree.ts';

/** Where one version is on disk, and how to load it. */
export interface Version {
  /** The folder or file that stands in the same place as the other version's `top`. */
  readonly top: string;
  readonly paths: readonly string[];
  readonly options: LoadOptions;
}

export interface Versions {
  readonly current: Version;
  readonly earlier: Version;
  readonly isCommit: boolean;
  /** What could not be written out of the commit. */
  readonly unseen: readonly Unseen[];
}

/** Turns the name of a unit or file into one that is the same in both versions. */
export function comparableName({ top, options }: Version, name: string): string {
  if (isVirtualFile(name)) return name;
  if (resolve(options.cwd, name) === top) return '.';
  // The label is set aside, since the path before it may be the top itself.
  const { path, label } = parseUnitName(name);
  return unitNameOf(relative(top, resolve(options.cwd, path)) || '.', label);
}

/**
 * Finds the earlier version at another path, or writes out a commit for as long as `use` runs.
 * @throws InputError
 */
export async function withVersions<Result>(
  paths: readonly string[],
  against: string,
  options: LoadOptions,
  use: (versions: Versions) => Promise<Result>,
): Promise<Result> {
  const { cwd } = options;
  const earlierOptions = { ...options, isEarlier: true };

  if (statOf(resolve(cwd, against))) {
    const [root = '.'] = paths.length === 1 ? paths : [];
    const [top, earlierTop] = [resolve(cwd, root), resolve(cwd, against)];
    const charts = options.charts.map((chart) => ({
      ...chart,
      path: resolve(earlierTop, relative(top, chart.path)),
    }));
    return use({
      current: { top, paths, options },
      earlier: { top: earlierTop, paths: [against], options: { ...earlierOptions, charts } },
      isCommit: false,
      unseen: [],
    });
  }

  const onDisk = pathsOnDisk(paths, cwd);
  const [first] = onDisk;
  const repository = first && repositoryOf(folderOf(first));
  if (!repository) {
    throw new InputError(
      `--against ${against} is not a path, and what is checked is not in a git repository.`,
    );
  }
  return withTemporaryFolder(async (temporary) => {
    const { tree, unseen } = await exportCommit(repository, against, temporary);
    for (const archive of await untrackedArchives(repository)) {
      if (objectionToReading(join(repository, archive), repository)) continue;
      const chartFolder = join(tree, dirname(dirname(archive)));
      copyArchiveIfNeeded(
        join(repository, archive),
        chartFolder,
        tree,
        new LoadContext(earlierOptions),
      );
    }
    return use({
      current: { top: repository, paths, options },
      earlier: inTree(onDisk, repository, tree, earlierOptions),
      isCommit: true,
      unseen,
    });
  });
}

function inTree(
  paths: readonly string[],
  repository: string,
  tree: string,
  options: LoadOptions,
): Version {
  const moved = (path: string) =>
    isInside(repository, path) ? join(tree, relative(repository, path)) : path;
  // In the commit, any of these paths could be a link that leads out of the exported tree.
  const isThere = (path: string) =>
    statOf(path) !== undefined && (!isInside(tree, path) || isReallyInside(tree, path));
  // A file that the options name and that is new, or is not in git, is taken as it is now.
  const earlier = (path: string) => (isThere(moved(path)) ? moved(path) : path);
  const cwd = isInside(repository, options.cwd) ? moved(options.cwd) : dirname(tree);
  return {
    top: tree,
    paths: paths.map(moved).filter(isThere),
    options: {
      ...options,
      cwd: cwd === dirname(tree) || isThere(cwd) ? cwd : tree,
      exported: { tree, repository },
      sources: options.sources?.map((source) => ({ ...source, folder: earlier(source.folder) })),
      release: { ...options.release, values: options.release.values.map(earlier) },
      charts: options.charts.map((chart) => ({
        ...chart,
        path: moved(chart.path),
        values: chart.values.map(earlier),
      })),
      images: options.images.map(({ build, archive, ...image }) => ({
        ...image,
        // An archive that the commit lacks is today's build, whose faults must not pass for old ones.
        archive: archive && earlier(archive) !== archive ? earlier(archive) : undefined,
        build: build && {
          ...build,
          dockerfile: earlier(build.dockerfile),
          context: build.context && earlier(build.context),
        },
      })),
      isExcluded: (path) => options.isExcluded(join(repository, relative(tree, path))),
    },
  };
}
