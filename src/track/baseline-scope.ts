import { posix, resolve } from 'node:path';
import { getOrCreate, groupBy, unique } from '../base/collections.ts';
import { isInside, statOf } from '../base/paths.ts';
import { readSourceFile } from '../base/read-file.ts';
import { CLUSTER_NAME, isVirtualFile } from '../base/source-file.ts';
import type { BaselineEntry, CheckResult, Finding, WorkloadResult } from '../check/result.ts';
import { parseKubeVersion } from '../kube/versions/version.ts';
import { RULES } from '../rules/catalogue.ts';
import { resourcesOf } from '../rules/needs.ts';
import { needOf } from '../rules/scopes.ts';
import { nameOf } from '../rules/wording.ts';
import { standingOf } from './adoption.ts';
import { filesOf, holdsPath, type Listing } from './baseline-place.ts';

/** Rules in these scopes need `--against` or nodes, which one run may have and the next lack. */
const OPTIONAL_SCOPES = new Set(['compared', 'placed']);

/** All that each rule reads, by the names that a workload's `unseen` uses. */
const INPUTS_BY_RULE = new Map<string, readonly (string | undefined)[]>(
  RULES.map(({ id, scope, needs }) => [
    id,
    [...needs, ...needs.flatMap(resourcesOf), needOf(scope)],
  ]),
);

/** What one run looked at. An entry that it did not look at is neither fixed nor dropped. */
export class RunScope {
  readonly #roots: readonly string[];
  readonly #repositories: ReadonlySet<string | undefined>;
  readonly #units: ReadonlySet<string>;
  readonly #dockerfiles: ReadonlySet<string>;
  readonly #scopes: ReadonlySet<string>;
  readonly #workloads: ReadonlyMap<string, readonly WorkloadResult[]>;
  readonly #unseen: ReadonlySet<string>;
  readonly #ignored: ReadonlySet<string>;
  readonly #namesByFile = new Map<string, ReadonlySet<string>>();

  /** @param paths The checked paths. With none, the run covers the repositories that it names. */
  constructor(
    private readonly result: CheckResult,
    paths: readonly string[],
    private readonly cwd: string,
    private readonly isExcluded: (path: string) => boolean,
  ) {
    const { workloads, images, unseen, ignored } = result;
    this.#roots = paths.map((each) => resolve(cwd, each));
    this.#repositories = new Set([result, ...workloads].map(({ repository }) => repository));
    this.#units = new Set(workloads.map(({ unit }) => unit));
    this.#dockerfiles = new Set(images.map(({ dockerfile }) => dockerfile));
    this.#scopes = new Set(workloads.flatMap(({ scopes }) => scopes));
    this.#workloads = groupBy(workloads, nameOf);
    // A location with a line is one object of a file, whose other objects were read.
    this.#unseen = new Set(
      unseen.flatMap(({ subject, location }) =>
        location && location.line === undefined ? [subject, location.file] : subject,
      ),
    );
    this.#ignored = new Set(
      ignored.map(({ rule, object, location }) => `${rule} ${nameOf(object)} ${location.file}`),
    );
  }

  readonly isGone = (name: string): boolean =>
    !isVirtualFile(name) && !this.#units.has(name) && !statOf(resolve(this.cwd, name));

  isOfOtherRepository({ repository }: BaselineEntry): boolean {
    return (
      this.#roots.length === 0 && repository !== undefined && !this.#repositories.has(repository)
    );
  }

  hasUnitOf({ entry, unit }: Listing): boolean {
    if (unit !== undefined) return this.#units.has(unit);
    return [...this.#units].some((each) => holdsPath(each, entry.file));
  }

  /** Returns what a finding's rule reads, and its workloads lacked. */
  unseenBy({ rule, workloads, units }: Finding): string[] {
    const affected = workloads
      .flatMap((each) => this.#workloads.get(nameOf(each)) ?? [])
      .filter(({ unit }) => units.includes(unit));
    return unique(affected.flatMap((each) => lackedBy(each, rule)));
  }

  /** An object whose file is still there has only left it if no other environment has its like. */
  mayHaveMoved(entry: BaselineEntry, { workloads }: Finding): boolean {
    if (!this.#wasRead(entry.file)) return this.isGone(entry.file);
    const isOnlyOne = workloads.every((each) => this.#workloads.get(nameOf(each))?.length === 1);
    return this.isGone(entry.file) || (workloads.length > 0 ? isOnlyOne : !this.#isStillIn(entry));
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
    if (!this.#wereInputsRead(listing)) return false;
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
    const wereFilesRead = files.every((file) => this.#wasRead(file));
    if (unit === undefined) return wereFilesRead;
    return this.#wasRead(unit) || (wereFilesRead && files.some((file) => holdsPath(unit, file)));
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
    // An overlay or a release that was not rendered may only have been left out of this run.
    if (unit !== undefined && !this.#units.has(unit) && !holdsPath(unit, file))
      return this.isGone(unit) || !isWorkloadMissing;
    return this.isGone(file) || !isWorkloadMissing || !this.#isStillIn(entry);
  }

  #isStillIn({ file, object }: BaselineEntry): boolean {
    const path = resolve(this.cwd, file);
    const words = getOrCreate(this.#namesByFile, file, () => {
      const text = statOf(path)?.isFile() ? readSourceFile(path, file).text : '';
      return new Set(text.match(/[\w.-]+/g));
    });
    return words.has(object.kind) && words.has(object.name);
  }

  #wasRead(name: string): boolean {
    if (this.#isHidden(name)) return false;
    if (this.#roots.length === 0 || this.#units.has(name) || this.#dockerfiles.has(name))
      return true;
    const path = resolve(this.cwd, name);
    return !isVirtualFile(name) && this.#roots.some((root) => isInside(root, path));
  }

  /** Whether the settings exclude a path, or the result names it or its folder as not seen. */
  #isHidden(name: string): boolean {
    if (isVirtualFile(name)) return false;
    for (let path = name; path !== posix.dirname(path); path = posix.dirname(path))
      if (this.#unseen.has(path) || this.isExcluded(resolve(this.cwd, path))) return true;
    return false;
  }
}

function lackedBy({ unseen, unchecked }: WorkloadResult, rule: string): string[] {
  const needs = unseen.filter((need) => INPUTS_BY_RULE.get(rule)?.includes(need));
  return unchecked?.includes(rule) ? [...needs, rule] : needs;
}

const versionOf = (text = '') => parseKubeVersion(text) ?? 0;
