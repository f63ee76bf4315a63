import { join, posix, resolve } from 'node:path';
import { getOrCreate } from '../base/collections.ts';
import { isInside, nameFrom, statOf } from '../base/paths.ts';
import { readSourceFile } from '../base/read-file.ts';
import { CLUSTER_NAME, isVirtualFile } from '../base/source-file.ts';
import type { BaselineEntry, CheckResult } from '../check/result.ts';
import { withOneContext } from '../check/run-flags.ts';
import { NEWEST_KNOWN_VERSION, parseKubeVersion } from '../kube/versions/version.ts';
import { RULES } from '../rules/catalogue.ts';
import { nameOf } from '../rules/wording.ts';
import { entriesOrNone, ignoringBadInput } from '../sources/best-effort.ts';
import { parseUnitName } from '../sources/unit-name.ts';
import { filesOf, type Listing } from './baseline-place.ts';
import { readsNodes, type RunScope } from './baseline-scope.ts';
import type { RecordedRuns } from './recorded-runs.ts';

type Made = NonNullable<BaselineEntry['made']>;

const UPGRADE_RULES = new Set<string>(
  RULES.filter(({ operation }) => operation === 'upgrade').map(({ id }) => id),
);

/**
 * What a run shows of a listing whose fault it did not find. "unconfirmed" means that it looked in the
 * right place, and that nothing tells whether it looked in the same way.
 */
type Outcome = 'fixed' | 'unconfirmed' | 'not-looked-for';

/** Decides what a run may do with an entry. It is the only way out of a baseline, and what is not known keeps an entry. */
export class Evidence {
  readonly #workloads: ReadonlySet<string>;
  readonly #faulty: ReadonlySet<string>;
  /** The default namespace of a result that does not record it, if its workloads show that it was not changed. */
  readonly #likelyNamespace: string | undefined;
  readonly #chartNames: ReadonlySet<string>;
  readonly #texts = new Map<string, string>();

  constructor(
    private readonly result: CheckResult,
    private readonly runs: RecordedRuns,
    private readonly scope: RunScope,
    private readonly cwd: string,
  ) {
    this.#workloads = new Set(result.workloads.map(nameOf));
    this.#faulty = new Set(result.findings.map(faultyObjectOf));
    this.#likelyNamespace = result.workloads.find(
      ({ namespace }) => namespace === 'default',
    )?.namespace;
    this.#chartNames = new Set(
      result.runs?.flatMap(({ charts = [] }) => charts.map(({ path }) => posix.basename(path))),
    );
  }

  /** Returns how this run would make an entry, or `undefined` if its result does not say. */
  wayOf(entry: BaselineEntry): Made | undefined {
    return this.runs.flagsFor(entry, this.#isOfChart(entry), readsNodes(entry.rule));
  }

  /** Values files and a context choose an environment, and one environment does not excuse another. */
  applies(entry: BaselineEntry): boolean {
    const { values = [], context } = entry.made ?? {};
    if (entry.isInherited || (values.length === 0 && context === undefined)) return true;
    const given = this.runs.runOf(entry)?.flags;
    return (
      values.every((each) => given?.values?.includes(each)) &&
      (context === undefined || context === (given?.context ?? given?.currentContext))
    );
  }

  /** Whether this run writes an entry anew if it finds the fault. The first to find that of an older entry takes it over. */
  owns(entry: BaselineEntry): boolean {
    if (!entry.made) return true;
    const way = this.wayOf(entry);
    return way !== undefined && identityOf(way) === identityOf(entry.made);
  }

  outcomeOf(listing: Listing): Outcome {
    const { entry } = listing;
    const { problems, newOnly } = this.result;
    // Input that could not be read may still have the fault, and so may what `--new-only` left out.
    if (problems.length > 0 || newOnly) return 'not-looked-for';
    // A file that is here, although those of the result are not, is not one of those that were checked.
    if (!this.runs.hasSources && this.#exists(entry.file)) return 'not-looked-for';
    if (!this.scope.wasLookedFor(listing)) return 'not-looked-for';
    const isOwn = this.owns(entry);
    if (isOwn && this.#wasLookedAtAlike(entry)) return 'fixed';
    if (this.#isSourceGone(entry)) return 'fixed';
    return isOwn ? 'unconfirmed' : 'not-looked-for';
  }

  #wasLookedAtAlike(entry: BaselineEntry): boolean {
    const { made } = entry;
    if (!made) return this.#isSameUnderAnyFlags(entry);
    const way = this.wayOf(entry);
    // To name the version at last only corrects an assumption, but a chart may render other objects for it.
    const isSameVersion =
      made.kubeVersion === undefined
        ? way?.kubeVersion === undefined || !this.#isOfChart(entry)
        : [way?.kubeVersion, this.result.kubeVersion].includes(made.kubeVersion);
    // The values of `--set` are not stored. If the chart is as it was, only they can have changed.
    return isSameVersion && (made.chart === undefined || made.chart !== way?.chart);
  }

  /** Whether no flag that an older entry may have been made with would bring its fault back. */
  #isSameUnderAnyFlags(entry: BaselineEntry): boolean {
    if (entry.file === CLUSTER_NAME || this.#isOfChart(entry)) return false;
    const target = parseKubeVersion(this.result.targetVersion) ?? 0;
    if (UPGRADE_RULES.has(entry.rule) && target < NEWEST_KNOWN_VERSION) return false;
    return this.#wasReadInItsNamespace(entry);
  }

  /** An object that names no namespace is another object under another `--namespace`. */
  #wasReadInItsNamespace(entry: BaselineEntry): boolean {
    const { file, object, units = [] } = entry;
    const { kind, name, namespace } = object;
    const byDefault = this.runs.runOf(entry)?.defaultNamespace ?? this.#likelyNamespace;
    if (namespace === '' || namespace === byDefault) return true;
    if (this.#workloads.has(nameOf(object))) return true;
    if (!this.runs.hasSources || isVirtualFile(file)) return false;
    const documents = filesOf(entry)
      .flatMap((each) => this.#textOf(each).split(/^---/m))
      .map((text) => new Set(text.match(/[\w.-]+/g)))
      .filter((words) => words.has(kind));
    const named = documents.filter((words) => words.has(name));
    // An overlay may give an object its name and its namespace.
    const overlays = units.length > 0 ? units : this.scope.unitFoldersAround(file);
    if (overlays.some((folder) => this.scope.namespacesIn(folder).has(namespace))) return true;
    return (overlays.length > 0 ? documents : named).every(
      (words) => words.has('namespace') && words.has(namespace),
    );
  }

  /** Whether the object has no source left, so that no flags could bring it back. */
  #isSourceGone(entry: BaselineEntry): boolean {
    const { file, object } = entry;
    if (!this.runs.hasSources || !this.runs.runOf(entry) || isVirtualFile(file)) return false;
    if (this.#exists(file)) return false;
    const chart = this.runs.chartAround(file);
    // The file or its chart may only have moved, and this run's flags may hide the fault in the new place.
    if (chart === undefined)
      return (
        !this.#faulty.has(faultyObjectOf(entry)) &&
        !this.#chartNames.has(/([^/]+)\/templates\//.exec(file)?.[1] ?? '')
      );
    // A template may have been renamed, and those of a packed dependency never exist as files.
    const templates = join(chart, 'templates');
    const makesKind = new RegExp(`\\bkind"?: *["']?${object.kind.replaceAll(/\W/g, '')}\\b`);
    return (
      isInside(templates, resolve(this.cwd, file)) &&
      !filesIn(templates).some((path) => makesKind.test(this.#textOf(nameFrom(this.cwd, path))))
    );
  }

  /** What a chart deploys through its Applications counts as the chart's, since its values bear on that too. */
  #isOfChart(entry: BaselineEntry): boolean {
    const { values, hasPipedValues, set, releaseName } = entry.made ?? {};
    if ((values ?? hasPipedValues ?? set ?? releaseName) !== undefined) return true;
    const units = (entry.units ?? []).flatMap((unit) => [
      parseUnitName(unit).path,
      ...(this.scope.releases.originOf(unit)?.declaredIn ?? []),
    ]);
    const paths = [...filesOf(entry), ...units];
    if (paths.some((path) => this.runs.chartAround(path) !== undefined)) return true;
    // With neither a record nor the files, nothing rules a chart out.
    return !this.runs.hasSources && !this.runs.runOf(entry);
  }

  #exists(name: string): boolean {
    return statOf(resolve(this.cwd, name)) !== undefined;
  }

  #textOf(name: string): string {
    const path = resolve(this.cwd, name);
    return getOrCreate(this.#texts, name, () =>
      statOf(path)?.isFile() ? (ignoringBadInput(() => readSourceFile(path, name).text) ?? '') : '',
    );
  }
}

/** A later version of the cluster or of the chart continues the same series of runs, so neither counts here. */
function identityOf({ kubeVersion: _version, chart: _chart, ...made }: Made): string {
  const flags = withOneContext(made);
  return JSON.stringify(flags, Object.keys(flags).toSorted());
}

function faultyObjectOf({ rule, object }: Pick<BaselineEntry, 'rule' | 'object'>): string {
  return `${rule} ${object.kind} ${object.name}`;
}

function filesIn(folder: string): string[] {
  return entriesOrNone(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesIn(path);
    return entry.isFile() ? path : [];
  });
}
