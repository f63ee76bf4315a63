import { join } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import type { SourceFile } from '../../base/source-file.ts';
import { writeDraft } from '../../base/temporary-folder.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { unservedApis } from '../../kube/versions/api-versions.ts';
import type { LoadContext } from '../context.ts';
import type { Scratch } from '../scratch.ts';
import { ChartTemplates } from './chart-templates.ts';
import { type ChartTree, containsFile, isComplete } from './chart-tree.ts';
import { copyChart, denyApis, rewriteTemplates } from './copy.ts';
import { answerLookups, unpackSubcharts } from './lookup.ts';
import { unlessOnlySecrets } from './secret-templates.ts';
import { unsafePathsIn } from './unsafe-paths.ts';
import { withSecondRevision } from './upgrade.ts';
import { ChartDefaults } from './values/chart-defaults.ts';

/** How a chart is rewritten for a render. */
export interface Rewrites {
  readonly deniesApis?: boolean;
  readonly hasSecondRevision?: boolean;
  readonly ignoresDefaults?: boolean;
  readonly omitsSecrets?: boolean;
}

const prepared = new WeakMap<Scratch, Map<string, PreparedChart>>();

/** What all the releases of one chart need, worked out once in a load. */
export class PreparedChart {
  readonly unsafe: ReturnType<typeof unsafePathsIn>;
  readonly defaults: ChartDefaults;
  /** The templates that findings have been traced to, by their `# Source:` paths. */
  readonly sources = new Map<string, SourceFile>();
  readonly #needsCopy: boolean;
  readonly #copies = new Map<string, { folder: string; hasDeniedAny: boolean }>();
  #templates: ChartTemplates | undefined;

  /** @throws InputError */
  static of(tree: ChartTree, scratch: Scratch, context: LoadContext): PreparedChart {
    return getOrCreate(
      getOrCreate(prepared, scratch, () => new Map<string, PreparedChart>()),
      JSON.stringify([context.nameOf(tree.chart.folder), tree]),
      () => new PreparedChart(tree, scratch, context),
    );
  }

  private constructor(
    readonly tree: ChartTree,
    private readonly scratch: Scratch,
    private readonly context: LoadContext,
  ) {
    this.unsafe = unsafePathsIn(tree.chart.folder, context);
    this.defaults = new ChartDefaults(tree, context);
    const { paths, schemas, skipped } = this.unsafe;
    const isDrafted = context.draftsAmong((path) => containsFile(tree, path)).length > 0;
    this.#needsCopy =
      !isComplete(tree) || isDrafted || paths.length + schemas.length + skipped.length > 0;
  }

  get templates(): ChartTemplates {
    return (this.#templates ??= new ChartTemplates(this.tree, this.context));
  }

  /**
   * Returns the folder to give to helm, which is the chart's own where that will do.
   * @throws InputError
   */
  folderWith(rewrites: Rewrites): string {
    return this.#needsCopy || Object.values(rewrites).includes(true)
      ? this.#copyWith(rewrites).folder
      : this.tree.chart.folder;
  }

  /**
   * Returns a copy of the chart for one render, in which `lookup` finds the given objects.
   * @throws InputError
   */
  folderAmong(installed: readonly KubeObject[], rewrites: Rewrites): string {
    const folder = this.scratch.newPath('chart');
    copyChart(this.tree, folder, this.context);
    unpackSubcharts(folder);
    this.#rewrite(folder, rewrites);
    answerLookups(folder, installed);
    return folder;
  }

  /** Whether the chart asks for an API that helm claims and the cluster lacks. */
  asksForUnservedApi(): boolean {
    return this.#copyWith({ deniesApis: true }).hasDeniedAny;
  }

  #copyWith(rewrites: Rewrites) {
    const { deniesApis, hasSecondRevision, ignoresDefaults, omitsSecrets } = rewrites;
    const key = [deniesApis, hasSecondRevision, ignoresDefaults, omitsSecrets].map(Boolean).join();
    return getOrCreate(this.#copies, key, () => {
      const folder = this.scratch.newPath('chart');
      copyChart(this.tree, folder, this.context);
      return { folder, hasDeniedAny: this.#rewrite(folder, rewrites) };
    });
  }

  /** @returns Whether it denied any API. */
  #rewrite(folder: string, rewrites: Rewrites): boolean {
    if (rewrites.ignoresDefaults) writeDraft(join(folder, 'values.yaml'), '');
    if (rewrites.hasSecondRevision) rewriteTemplates(folder, withSecondRevision);
    if (rewrites.omitsSecrets) rewriteTemplates(folder, unlessOnlySecrets);
    const { kubeVersion } = this.context.options;
    return rewrites.deniesApis === true && denyApis(folder, unservedApis(kubeVersion));
  }
}
