import { CLUSTER_NAME } from '../base/source-file.ts';
import type { BaselineEntry } from '../check/result.ts';

export interface GivenFlags {
  readonly namespace?: string | undefined;
  readonly releaseName?: string | undefined;
  readonly set?: readonly string[] | undefined;
  readonly hasPipedValues?: boolean | undefined;
}

/** Keeps only the first key of a `--set`. The rest may hold secrets, which even a digest would let others guess. */
const firstKeyOf = (assignments: string) => /^[^=]*(?==)/.exec(assignments)?.[0];

const flagOf = (name: string, value: string | undefined) =>
  value === undefined ? [] : [`--${name}=${value}`];

/** The flags that change what is rendered. An entry made with others still excuses its fault, but is not this run's to drop. */
export class RenderFlags {
  readonly #ofFiles: readonly string[];
  readonly #ofCharts: readonly string[];

  constructor(
    { namespace, releaseName, set = [], hasPipedValues }: GivenFlags,
    private readonly isOfChart: (entry: BaselineEntry) => boolean,
  ) {
    this.#ofFiles = flagOf('namespace', namespace);
    this.#ofCharts = [
      ...this.#ofFiles,
      ...flagOf('release-name', releaseName),
      ...set.flatMap((each) => flagOf('set', firstKeyOf(each))),
      ...(hasPipedValues ? ['--values=-'] : []),
    ];
  }

  /** Returns the flags of this run that bear on an entry. */
  of(entry: BaselineEntry): readonly string[] {
    // In a cluster, `--namespace` only narrows what is read.
    if (entry.file === CLUSTER_NAME || this.#ofCharts.length === 0) return [];
    return this.isOfChart(entry) ? this.#ofCharts : this.#ofFiles;
  }

  /** Whether an entry says that it was made with other flags. An older entry does not tell. */
  differFrom(entry: BaselineEntry): boolean {
    const { flags = [], fault } = entry;
    return (
      flags.some((each) => !this.#ofCharts.includes(each)) ||
      (fault !== undefined && this.of(entry).some((each) => !flags.includes(each)))
    );
  }

  /** Whether the flags may hide the fault of an older entry, which may have been made without them. */
  mayHide(entry: BaselineEntry): boolean {
    if (entry.fault !== undefined) return false;
    const [ownNamespace] = flagOf('namespace', entry.object.namespace);
    return this.of(entry).some((each) => each !== ownNamespace);
  }
}
