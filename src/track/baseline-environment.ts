import { posix, resolve } from 'node:path';
import { getOrCreate } from '../base/collections.ts';
import { nameFrom, statOf } from '../base/paths.ts';
import { CLUSTER_NAME, isVirtualFile } from '../base/source-file.ts';
import type { BaselineEntry } from '../check/result.ts';
import { parseUnitName } from '../sources/unit-name.ts';
import { filesOf } from './baseline-place.ts';
import type { Releases } from './baseline-releases.ts';

interface GivenOptions {
  readonly values?: readonly string[] | undefined;
  readonly context?: string | undefined;
}

/** The options that choose an environment, although its unit keeps the same name under each. */
export class EnvironmentOptions {
  readonly #values: readonly string[];
  readonly #context: readonly string[];
  readonly #isInChartByPath = new Map<string, boolean>();

  constructor(
    { values = [], context }: GivenOptions,
    private readonly cwd: string,
    private readonly releases: Releases,
  ) {
    this.#values = values.map((file) => nameFrom(cwd, resolve(cwd, file)));
    this.#context = context === undefined ? [] : [`<context ${context}>`];
  }

  /** Returns the options of this run that bear on an entry. */
  of(entry: BaselineEntry): readonly string[] {
    if (entry.file === CLUSTER_NAME) return this.#context;
    return this.#values.length > 0 && this.isOfChart(entry) ? this.#values : [];
  }

  /** What a chart deploys through its Applications counts as the chart's, since its values bear on that too. */
  isOfChart(entry: BaselineEntry): boolean {
    const units = (entry.units ?? []).flatMap((unit) => [
      parseUnitName(unit).path,
      ...(this.releases.originOf(unit)?.declaredIn ?? []),
    ]);
    return [...filesOf(entry), ...units].some((path) => this.#isInChart(path));
  }

  includes({ environment = [] }: BaselineEntry): boolean {
    return environment.every((each) => this.#values.includes(each) || this.#context.includes(each));
  }

  /** Whether this run has options that an entry was made without. An older entry does not tell. */
  addsTo(entry: BaselineEntry): boolean {
    return (
      entry.fault !== undefined && this.of(entry).some((each) => !entry.environment?.includes(each))
    );
  }

  #isInChart(path: string): boolean {
    if (isVirtualFile(path)) return false;
    const above = posix.dirname(path);
    return getOrCreate(
      this.#isInChartByPath,
      path,
      () =>
        statOf(resolve(this.cwd, path, 'Chart.yaml')) !== undefined ||
        (above !== path && this.#isInChart(above)),
    );
  }
}
