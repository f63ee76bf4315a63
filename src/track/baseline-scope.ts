import { dirname, posix, resolve } from 'node:path';
import { getOrCreate, groupBy, unique } from '../base/collections.ts';
import { isInside, nameFrom, statOf, upFrom } from '../base/paths.ts';
import { readSourceFile } from '../base/read-file.ts';
import { CLUSTER_NAME, isVirtualFile } from '../base/source-file.ts';
import type {
  BaselineEntry,
  CheckResult,
  Finding,
  ReleaseOrigin,
  WorkloadResult,
} from '../check/result.ts';
import { parseKubeVersion } from '../kube/versions/version.ts';
import { RULES } from '../rules/catalogue.ts';
import { resourcesOf } from '../rules/needs.ts';
import { needOf } from '../rules/scopes.ts';
import { nameOf } from '../rules/wording.ts';
import { KUSTOMIZATION_FILES } from '../sources/kustomize/file-names.ts';
import { standingOf } from './adoption.ts';
import { filesOf, holdsPath, type Listing } from './baseline-place.ts';
import { Releases } from './baseline-releases.ts';
import type { RecordedRuns } from './recorded-runs.ts';

/** Rules in these scopes need `--against` or nodes, which one run may have and the next lack. */
const OPTIONAL_SCOPES = new Set(['compared', 'placed']);

/** What an entry's `unseen` calls the values that its release was rendered without. */
const VALUES = 'values';

/** The files that make a folder a unit of its own. */
const UNIT_FILES = ['Chart.yaml', ...KUSTOMIZATION_FILES];

/** All that each rule reads, by the names that a workload's `unseen` uses. */
const INPUTS_BY_RULE = new Map<string, readonly (string | undefined)[]>(
  RULES.map(({ id, scope, needs }) => [
    id,
    [...needs, ...needs.flatMap(resourcesOf), needOf(scope)],
  ]),
);

interface RunLimits {
  /** Narrows the run to these, within what its result says that it checked. */
  readonly paths: readonly string[];
  readonly isSaved: boolean;
}

/** What one run looked at. An entry that it did not look at is neither fixed nor dropped. */
export class RunScope {
  readonly releases: Releases;
  readonly #roots: readonly string[];
  readonly #repositories: ReadonlySet<string | undefined>;
  readonly #units: ReadonlySet<string>;
  readonly #dockerfiles: ReadonlySet<string>;
  readonly #scopes: ReadonlySet<string>;
  readonly #workloads: ReadonlyMap<string, readonly WorkloadResult[]>;
  readonly #workloadsByUnit: ReadonlyMap<string, readonly WorkloadResult[]>;
  readonly #unseen: ReadonlySet<string>;
  readonly #ignored: ReadonlySet<string>;
  readonly #namesByFile = new Map<string, ReadonlySet<string>>();

  constructor(
    private readonly result: CheckResult,
    private readonly runs: RecordedRuns,
    private readonly limits: RunLimits,
    private readonly cwd: string,
    recorded: readonly ReleaseOrigin[],
  ) {
    const { workloads, images, unseen, ignored, releases = [] } = result;
    this.#roots = limits.paths.map((each) => resolve(cwd, each));
    this.#repositories = new Set(
      [result, ...workloads, ...(result.runs ?? [])].map(({ repository }) => repository),
    );
    this.#units = new Set([...workloads, ...releases].map(({ unit }) => unit));
    this.#dockerfiles = new Set(images.map(({ dockerfile }) => dockerfile));
    this.#scopes = new Set(workloads.flatMap(({ scopes }) => scopes));
    this.#workloads = groupBy(workloads, nameOf);
    this.#workloadsByUnit = groupBy(workloads, ({ unit }) => unit);
    // A location with a line is one object of a file, whose other objects were read.
    this.#unseen = new Set(
      unseen.flatMap(({ subject, location }) =>
        location && location.line === undefined ? [subject, location.file] : subject,
      ),
    );
    this.#ignored = new Set(
      ignored.map(({ rule, object, location }) => `${rule} ${nameOf(object)} ${location.file}`),
    );
    this.releases = new Releases(result, recorded, {
      exists: (name) => this.#exists(name),
      isHidden: (name) => this.#isHidden(name),
      isDeleted: (name) => this.#isDeleted(name),
      isChecked: (name) => this.#wasRead(name),
    });
  }

  readonly isGone = (name: string): boolean => {
    if (isVirtualFile(name) || this.#units.has(name)) return false;
    return this.releases.isRelease(name) ? this.releases.isGone(name) : !this.#exists(name);
  };

  isOfOtherRepository({ repository }: BaselineEntry): boolean {
    return this.limits.isSaved && repository !== undefined && !this.#repositories.has(repository);
  }

  /** Returns the charts and kustomizations that a file lies in. */
  unitFoldersAround(file: string): string[] {
    return [...upFrom(dirname(resolve(this.cwd, file)))]
      .map((folder) => nameFrom(this.cwd, folder))
      .filter((folder) => UNIT_FILES.some((name) => this.#exists(posix.join(folder, name))));
  }

  namespacesIn(unit: string): ReadonlySet<string> {
    return new Set(this.#workloadsByUnit.get(unit)?.map(({ namespace }) => namespace));
  }

  #hasUnitOf({ entry, unit }: Listing): boolean {
    if (unit !== undefined) return this.#units.has(unit);
    return [...this.#units].some((each) => holdsPath(each, entry.file));
  }

  /** Returns what a finding's rule reads, and its workloads lacked. */
  unseenBy({ rule, workloads, units }: Finding): string[] {
    const affected = workloads
      .flatMap((each) => this.#workloads.get(nameOf(each)) ?? [])
      .filter(({ unit }) => units.includes(unit));
    const lacked = unique(affected.flatMap((each) => lackedBy(each, rule)));
    return units.some((unit) => this.releases.lacksValues(unit)) ? [...lacked, VALUES] : lacked;
  }

  /** An object whose file is still there has only left it if no other environment has its like. */
  mayHaveMoved(entry: BaselineEntry, { workloads }: Finding): boolean {
    if (!this.#wasRead(entry.file)) return this.isGone(entry.file);
    if (this.isGone(entry.file)) return true;
    const isPartial = (this.result.environment ?? this.result.newOnly) !== undefined;
    if (workloads.length === 0 || isPartial) return !this.#isStillIn(entry);
    return workloads.every((each) => this.#workloads.get(nameOf(each))?.length === 1);
  }

  /** Whether this run would have found a listing's fault, if it were still there. */
  wasLookedFor(listing: Listing): boolean {
    const { entry, unit } = listing;
    const { rule, object, file } = entry;
    const scope = Object.hasOwn(this.result.rules, rule) ? this.result.rules[rule] : undefined;
    if (scope === undefined || (OPTIONAL_SCOPES.has(scope) && !this.#scopes.has(scope)))
      return false;
    if (versionOf(this.result.targetVersion) < versionOf(entry.targetVersion)) return false;
    if (this.#ignored.has(`${rule} ${nameOf(object)} ${file}`)) return false;
    if (this.result.environment !== undefined && !this.#hasUnitOf(listing)) return false;
    if (!this.#wereInputsRead(listing)) return false;
    if (unit !== undefined && this.releases.lacksValues(unit) && !entry.unseen?.includes(VALUES))
      return false;
    const isOwn = (each: WorkloadResult) =>
      each.unit === unit ||
      filesOf(entry).some((path) => holdsPath(each.unit, path) && holdsPath(unit ?? '.', path)) ||
      (unit === undefined && each.unit === file);
    const workloads = (entry.workloads ?? [object])
      .flatMap((each) => this.#workloads.get(nameOf(each)) ?? [])
      .filter(isOwn);
    if (workloads.length === 0) return this.#wasLookedForWithoutWorkload(listing);
    return workloads.every((workload) =>
      // An older entry does not say what its rule had to do without when it was written.
      entry.fault === undefined
        ? standingOf(workload, rule, scope) !== 'unseen'
        : lackedBy(workload, rule).every((need) => entry.unseen?.includes(need)),
    );
  }

  #wereInputsRead({ entry, unit }: Listing): boolean {
    const files = filesOf(entry);
    if (files.some((file) => this.#isHidden(file))) return false;
    // An overlay or a release reads what it names, whether or not git ignores that.
    const isReachedByUnit = (file: string) =>
      unit !== undefined && this.#units.has(unit) && !holdsPath(unit, file);
    if (files.some((file) => !isReachedByUnit(file) && this.#wasPassedOver(file))) return false;
    const wereFilesRead = files.every((file) => this.#wasRead(file));
    if (unit === undefined) return wereFilesRead;
    if (this.releases.isRelease(unit)) return this.#units.has(unit) || this.releases.isGone(unit);
    return this.#wasRead(unit) || (wereFilesRead && files.some((file) => holdsPath(unit, file)));
  }

  /** Whether a file went unread because git ignores it. A rendered chart or kustomization reads its files even so. */
  #wasPassedOver(file: string): boolean {
    if (isVirtualFile(file) || this.#dockerfiles.has(file) || !this.runs.isPassedOver(file))
      return false;
    const wasRendered = (folder: string) =>
      this.#units.has(folder) || this.releases.releasedFolderOf(folder) === folder;
    return !this.unitFoldersAround(file).some(wasRendered);
  }

  /** Decides for an entry that has no workload, or whose workload this run lacks: deleted, or out of sight. */
  #wasLookedForWithoutWorkload({ entry, unit }: Listing): boolean {
    const { file, object, workloads, fault } = entry;
    const isWorkloadMissing = fault !== undefined && workloads?.length !== 0;
    // The next pipe may bring another chart, and the next reading of a cluster another namespace.
    if (isVirtualFile(file))
      return this.result.workloads.some(
        (each) =>
          each.unit === file &&
          (object.namespace === '' || each.namespace === object.namespace) &&
          (file === CLUSTER_NAME || !isWorkloadMissing) &&
          ![object, ...(workloads ?? [])].some(({ kind }) =>
            each.unseen.includes(`${kind.toLowerCase()}s`),
          ),
      );
    // A chart or a folder that was rendered only as its releases still has its own faults when checked alone.
    if (fault !== undefined && this.#wasReplacedByReleases(unit ?? file))
      return this.#isDeleted(file);
    // An overlay or a release that was not rendered may only have been left out of this run.
    if (unit !== undefined && !this.#units.has(unit) && !holdsPath(unit, file))
      return this.isGone(unit) || !isWorkloadMissing;
    if (this.isGone(file) || !isWorkloadMissing) return true;
    return !this.#isStillIn(entry) && (unit !== undefined || !this.#isInUnrenderedFolder(file));
  }

  #wasReplacedByReleases(name: string): boolean {
    if (this.#units.has(name) || this.#dockerfiles.has(name) || this.releases.isRelease(name))
      return false;
    const folder = this.releases.releasedFolderOf(name);
    return folder !== undefined && !this.#units.has(folder);
  }

  /** A chart or an overlay gives its objects other names, so its files do not tell whether one is still there. */
  #isInUnrenderedFolder(file: string): boolean {
    const folders = this.unitFoldersAround(file);
    return folders.length > 0 && !folders.some((folder) => this.#units.has(folder));
  }

  #isStillIn({ file, object }: BaselineEntry): boolean {
    const path = resolve(this.cwd, file);
    const words = getOrCreate(this.#namesByFile, file, () => {
      const text = statOf(path)?.isFile() ? readSourceFile(path, file).text : '';
      return new Set(text.match(/[\w.-]+/g));
    });
    return words.has(object.kind) && words.has(object.name);
  }

  #exists(name: string): boolean {
    return statOf(resolve(this.cwd, name)) !== undefined;
  }

  #isDeleted(name: string): boolean {
    return this.runs.hasSources && !isVirtualFile(name) && !this.#exists(name);
  }

  #wasRead(name: string): boolean {
    if (this.#isHidden(name)) return false;
    if (this.#units.has(name) || this.#dockerfiles.has(name)) return true;
    const path = resolve(this.cwd, name);
    return (
      this.runs.isChecked(name) &&
      (this.#roots.length === 0 || this.#roots.some((root) => isInside(root, path)))
    );
  }

  /** Whether the settings exclude a path, or the result names it or its folder as not seen. */
  #isHidden(name: string): boolean {
    if (isVirtualFile(name)) return false;
    for (let path = name; path !== posix.dirname(path); path = posix.dirname(path))
      if (this.#unseen.has(path)) return true;
    return this.runs.isExcluded(name);
  }
}

export function readsNodes(rule: string): boolean {
  return INPUTS_BY_RULE.get(rule)?.includes('nodes') === true;
}

function lackedBy({ unseen, unchecked }: WorkloadResult, rule: string): string[] {
  const needs = unseen.filter((need) => INPUTS_BY_RULE.get(rule)?.includes(need));
  return unchecked?.includes(rule) ? [...needs, rule] : needs;
}

const versionOf = (text = '') => parseKubeVersion(text) ?? 0;
