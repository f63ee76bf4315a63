import { dirname, join, relative, resolve } from 'node:path';
import { groupBy } from '../base/collections.ts';
import {
  folderOf,
  isInside,
  isReallyInside,
  objectionToReading,
  repositoryOf,
  statOf,
  withTemporaryFolder,
} from '../base/paths.ts';
import { InputError } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import { identityOf, type KubeObject } from '../kube/objects/object.ts';
import { LoadContext, type LoadOptions } from '../sources/context.ts';
import { pathsOnDisk } from '../sources/file-index.ts';
import { copyArchiveIfNeeded } from '../sources/helm/copy.ts';
import { exportCommit, untrackedArchives } from './git-tree.ts';
import { type LoadedUnits, loadUnits } from './load.ts';

const NOTHING_IN_COMMON = new Unseen(
  'left-out',
  'Changes, because no object has the same kind, namespace and name in the earlier version',
);

interface Side {
  readonly loaded: LoadedUnits;
  /** Turns the name of a unit or file into one that is the same on both sides. */
  readonly comparableName: (name: string) => string;
}

/** Gives each object its earlier version, from another path or from a git ref. */
export async function withPrevious(
  current: LoadedUnits,
  paths: readonly string[],
  against: string,
  options: LoadOptions,
): Promise<LoadedUnits> {
  const { cwd } = options;
  const earlierOptions = { ...options, secondRelease: false, isEarlier: true };
  const under = (root: string) => (name: string) =>
    relative(resolve(cwd, root), resolve(cwd, name));

  if (statOf(resolve(cwd, against))) {
    const [root = '.'] = paths.length === 1 ? paths : [];
    const moved = (path: string) => resolve(cwd, against, under(root)(path));
    const charts = options.charts.map((chart) => ({ ...chart, path: moved(chart.path) }));
    const earlier = await loadUnits([against], { ...earlierOptions, charts });
    if (earlier.units.length + earlier.problems.length === 0) {
      throw new InputError(`--against ${against} holds no manifests to compare with.`);
    }
    return paired(
      { loaded: current, comparableName: under(root) },
      { loaded: earlier, comparableName: under(against) },
      against,
    );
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
    const earlier = await loadInTree(onDisk, repository, tree, earlierOptions);
    return paired(
      { loaded: current, comparableName: under(repository) },
      {
        loaded: { ...earlier, unseen: [...earlier.unseen, ...unseen] },
        comparableName: (name) => join(name),
      },
      against,
    );
  });
}

function loadInTree(
  paths: readonly string[],
  repository: string,
  tree: string,
  options: LoadOptions,
): Promise<LoadedUnits> {
  const moved = (path: string) =>
    isInside(repository, path) ? join(tree, relative(repository, path)) : path;
  // In the commit, any of these paths could be a link that leads out of the exported tree.
  const isThere = (path: string) =>
    statOf(path) !== undefined && (!isInside(tree, path) || isReallyInside(tree, path));
  // A values file that is new, or is not in git, is taken as it is now.
  const values = (files: readonly string[]) =>
    files.map((path) => (isThere(moved(path)) ? moved(path) : path));
  const existing = paths.map(moved).filter(isThere);
  return loadUnits(existing, {
    ...options,
    cwd: tree,
    exported: { tree, repository },
    release: { ...options.release, values: values(options.release.values) },
    charts: options.charts.map((chart) => ({
      ...chart,
      path: moved(chart.path),
      values: values(chart.values),
    })),
    isExcluded: (path) => options.isExcluded(join(repository, relative(tree, path))),
  });
}

function paired(current: Side, earlier: Side, against: string): LoadedUnits {
  const entriesOf = ({ comparableName }: Side, unit: Unit) =>
    unit.objects.map((object) => {
      const { writtenIn } = object.field.origin;
      const file = writtenIn && comparableName(writtenIn.name);
      return { object, file, unit: comparableName(unit.name) || '.' };
    });
  const byIdentity = groupBy(
    earlier.loaded.units.flatMap((unit) => entriesOf(earlier, unit)),
    ({ object }) => identityOf(object),
  );
  byIdentity.delete(undefined);
  // With several units, the same name in another place is another object: a new overlay is no change.
  const isOneToOne = current.loaded.units.length === 1 && earlier.loaded.units.length === 1;

  const units = current.loaded.units.map((unit) => {
    const previous = new Map<KubeObject, KubeObject>();
    for (const entry of entriesOf(current, unit)) {
      const sameIdentity = byIdentity.get(identityOf(entry.object)) ?? [];
      const inFile = sameIdentity.filter(({ file }) => file !== undefined && file === entry.file);
      const candidates =
        inFile.length > 0
          ? inFile
          : sameIdentity.filter((each) => isOneToOne || each.unit === entry.unit);
      const [before, ...others] = candidates.map(({ object }) => object);
      if (before && others.every((other) => other === before)) previous.set(entry.object, before);
    }
    return { ...unit, previous };
  });
  const problems = earlier.loaded.problems.map(({ message, location }) => ({
    message: `In ${against}${location ? `, ${location.file}` : ''}: ${message}`,
  }));
  const known = new Set(current.loaded.unseen.map(({ reason }) => reason));
  const unseen = earlier.loaded.unseen
    .filter(({ reason }) => !known.has(reason))
    .map(({ code, reason, subject }) => new Unseen(code, `In ${against}: ${reason}`, subject));
  if (units.length > 0 && units.every(({ previous }) => previous.size === 0)) {
    unseen.push(NOTHING_IN_COMMON.about(against));
  }
  return {
    units,
    failedRenders: current.loaded.failedRenders,
    unseen: [...current.loaded.unseen, ...unseen],
    problems: [...current.loaded.problems, ...problems],
  };
}
