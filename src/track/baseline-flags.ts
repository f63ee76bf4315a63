import { CLUSTER_NAME } from '../base/source-file.ts';
import type { BaselineEntry } from '../check/result.ts';

export interface GivenFlags {
  readonly namespace?: string | undefined;
  readonly releaseName?: string | undefined;
  readonly hasUnsavedValues?: boolean | undefined;
}

/** Stands for `--set` and piped values. They may be secrets, which even a digest would let others guess. */
const UNSAVED_VALUES = '--set';

const flagOf = (name: string, value: string | undefined) =>
  value === undefined ? [] : [`--${name}=${value}`];

/** The flags that change what is rendered. An entry made with others still excuses its fault, but is not this run's to drop. */
export class RenderFlags {
  readonly #ofFiles: readonly string[];
  readonly #ofCharts: readonly string[];

  constructor(
    { namespace, releaseName, hasUnsavedValues }: GivenFlags,
    private readonly isOfChart: (entry: BaselineEntry) => boolean,
  ) {
    this.#ofFiles = flagOf('namespace', namespace);
    this.#ofCharts = [
      ...this.#ofFiles,
      ...flagOf('release-name', releaseName),
      ...(hasUnsavedValues ? [UNSAVED_VALUES] : []),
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

  /** Whether the flags may hide an entry's fault, although the entry shows no difference. */
  mayHide(entry: BaselineEntry): boolean {
    if (entry.fault !== undefined) return entry.flags?.includes(UNSAVED_VALUES) === true;
    const [ownNamespace] = flagOf('namespace', entry.object.namespace);
    return this.of(entry).some((each) => each !== ownNamespace);
  }
}
