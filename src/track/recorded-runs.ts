import { isAbsolute, resolve } from 'node:path';
import { getOrCreate, groupBy } from '../base/collections.ts';
import { pathMatcher } from '../base/glob.ts';
import { nameFrom, placeInRepository, statOf, upFrom } from '../base/paths.ts';
import { CLUSTER_NAME, isVirtualFile } from '../base/source-file.ts';
import type { BaselineEntry, CheckResult, RunFlags, RunRecord } from '../check/result.ts';
import { withFilesRenamed } from '../check/run-flags.ts';
import { LoadContext } from '../sources/context.ts';
import { CHART_FILE } from '../sources/helm/chart.ts';
import { parseUnitName } from '../sources/unit-name.ts';
import { walk } from '../sources/walk.ts';
import { configOf } from '../workspace/options.ts';
import { NO_SETTINGS } from '../workspace/settings/settings.ts';
import { filesOf, holdsPath } from './baseline-place.ts';

/** Any other file, such as a program's source, is read because something points to it. */
const SEARCHED_FOR = /\.(ya?ml|json)$|Dockerfile[^/]*$/i;

/** Answers how a result was made, from its own records. What they do not say is unknown, and never taken for a default. */
export class RecordedRuns {
  /** Whether the files here are those that were checked, so that a missing one has been deleted. */
  readonly hasSources: boolean;
  readonly #byRepository: ReadonlyMap<string | undefined, RunRecord>;
  readonly #byPath: ReadonlyMap<string, readonly { run: RunRecord }[]>;
  readonly #charts: ReadonlyMap<string, { readonly digest?: string }>;
  /** The files that a result shows to have been read, in the repositories that it has no record of. */
  readonly #named: ReadonlySet<string>;
  readonly #ownFolder: string;
  readonly #matchers = new Map<RunRecord, (path: string) => boolean>();
  readonly #walks = new Map<string, ReadonlySet<string>>();
  readonly #isChartByPath = new Map<string, boolean>();

  constructor(
    result: CheckResult,
    private readonly cwd: string,
    isSaved: boolean,
  ) {
    const { findings } = result;
    // The files of flags get the names that a baseline's have once it is read.
    const runs = (result.runs ?? []).map((run) => ({
      ...run,
      flags: withFilesRenamed(run.flags, (name) => nameFrom(cwd, resolve(cwd, name))),
    }));
    this.hasSources = !isSaved || liesIn(result, cwd);
    this.#ownFolder = placeInRepository(cwd) ?? '.';
    this.#byRepository = new Map(runs.map((run) => [run.repository, run]));
    this.#byPath = groupBy(
      runs.flatMap((run) => run.paths.map((path) => ({ run, path: resolve(cwd, path) }))),
      ({ path }) => path,
    );
    this.#charts = new Map(
      runs.flatMap(({ charts = [] }) => charts.map((each) => [resolve(cwd, each.path), each])),
    );
    this.#named = new Set(
      findings
        .filter(({ repository }) => !this.#runOfRepository(repository))
        .flatMap((each) => [each, ...each.related].map(({ location }) => location.file)),
    );
  }

  /** Returns the run that an entry belongs to, unless the result has no record of it. */
  runOf({ repository, file }: BaselineEntry): RunRecord | undefined {
    return this.#runOfRepository(repository) ?? this.#holderOf(file)?.run;
  }

  isChecked(name: string): boolean {
    return this.#named.has(name) || this.#holderOf(name) !== undefined;
  }

  isExcluded(name: string): boolean {
    const holder = this.#holderOf(name);
    const run = holder?.run ?? this.#byRepository.get(undefined);
    if (!run?.exclude) return false;
    const { from, patterns } = run.exclude;
    const matches = getOrCreate(this.#matchers, run, () =>
      pathMatcher(patterns, resolve(this.cwd, from), from),
    );
    // To name an excluded folder asks for what is in it.
    if (holder && matches(holder.path)) return false;
    return [...upFrom(resolve(this.cwd, name))].some((path) => matches(path));
  }

  /** Whether a file is still here although the search of its checked folder skips it, as it does what git ignores. */
  isPassedOver(name: string): boolean {
    const holder = this.#holderOf(name);
    const path = resolve(this.cwd, name);
    if (!this.hasSources || !holder || !SEARCHED_FOR.test(name) || !statOf(path)?.isFile())
      return false;
    const { path: folder, run } = holder;
    const { values = [], nodes = [] } = run.flags;
    if (folder === path || [...values, ...nodes].some((each) => holdsPath(each, name)))
      return false;
    const found = getOrCreate(this.#walks, folder, () => {
      const { load } = configOf({ cwd: this.cwd }, NO_SETTINGS);
      return new Set(walk(folder, new LoadContext(load)));
    });
    return !found.has(path);
  }

  /** Returns those of the run's flags that bear on an entry, or `undefined` if they are not known. */
  flagsFor(entry: BaselineEntry, isOfChart: boolean, readsNodes: boolean): BaselineEntry['made'] {
    const run = this.runOf(entry);
    if (!run) return undefined;
    const { values, hasPipedValues, set, releaseName, namespace, context, nodes } = run.flags;
    const { currentContext, config, kubeVersion } = run.flags;
    const flags: RunFlags = {
      ...(isOfChart && { values, hasPipedValues, set, releaseName }),
      // In a cluster, `--namespace` only narrows what is read.
      ...(entry.file === CLUSTER_NAME ? { context, currentContext } : { namespace }),
      ...(readsNodes && { nodes }),
      config,
      kubeVersion,
    };
    // The names in a result that was made in another folder stand for other files than the same names here.
    const { folder = '.' } = run;
    const isElsewhere =
      run.repository === undefined ? folder !== this.#ownFolder : !this.hasSources;
    return {
      ...flags,
      folder: isElsewhere && folder !== '.' ? folder : undefined,
      chart: this.#digestFor(entry),
    };
  }

  /** Returns the chart that a file or a unit lies in, as an absolute path. */
  chartAround(name: string): string | undefined {
    if (isVirtualFile(name)) return undefined;
    return [...upFrom(resolve(this.cwd, name))].find(
      (path) =>
        this.#charts.has(path) ||
        getOrCreate(this.#isChartByPath, path, () => !!statOf(resolve(path, CHART_FILE))),
    );
  }

  /** A finding that rests on files outside its chart can be fixed with no edit of the chart. */
  #digestFor(entry: BaselineEntry): string | undefined {
    const digests = filesOf(entry).map((file) =>
      [...upFrom(resolve(this.cwd, file))]
        .map((path) => this.#charts.get(path)?.digest)
        .findLast((digest) => digest !== undefined),
    );
    return digests.includes(undefined) ? undefined : digests[0];
  }

  #runOfRepository(repository: string | undefined): RunRecord | undefined {
    return this.#byRepository.get(repository) ?? this.#byRepository.get(undefined);
  }

  #holderOf(name: string): { run: RunRecord; path: string } | undefined {
    if (isVirtualFile(name)) return undefined;
    for (const path of upFrom(resolve(this.cwd, name))) {
      const [holder] = this.#byPath.get(path) ?? [];
      if (holder) return { run: holder.run, path };
    }
    return undefined;
  }
}

/** Whether the files that a saved result names are in a folder. A chart's packed parts never are, so some may be missing. */
export function liesIn({ workloads, findings }: CheckResult, folder: string): boolean {
  const isTelling = (name: string) => name !== '.' && !isVirtualFile(name) && !isAbsolute(name);
  const exists = (name: string) => statOf(resolve(folder, name)) !== undefined;
  const units = new Set(workloads.map(({ unit }) => parseUnitName(unit).path).filter(isTelling));
  const files = findings.map(({ location }) => location.file).filter(isTelling);
  return [...units].every(exists) && (files.length > 0 ? files.some(exists) : units.size > 0);
}
