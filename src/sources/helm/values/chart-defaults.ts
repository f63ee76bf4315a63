import { join } from 'node:path';
import { getOrCreate } from '../../../base/collections.ts';
import { type Field, isMapping } from '../../../base/field.ts';
import { objectionToReading, statOf } from '../../../base/paths.ts';
import type { SourceFile } from '../../../base/source-file.ts';
import { parseSingleDocument } from '../../../yaml/split-documents.ts';
import { ignoringBadInput } from '../../best-effort.ts';
import type { LoadContext } from '../../context.ts';
import type { ChartTree } from '../chart-tree.ts';

const DEFAULTS_FILE = 'values.yaml';

/** A mapping of values, which helm lays over those before it. */
export interface ValuesLayer {
  readonly root: Field;
  /** The names of the sub-charts down to the one that the values are for. */
  readonly scope: readonly string[];
  readonly isDefault: boolean;
}

/** Reads the values files of a chart and of its releases, each once and only when a finding asks. */
export class ChartDefaults {
  readonly #files = new Map<string, Field | null>();

  constructor(
    private readonly tree: ChartTree,
    private readonly context: LoadContext,
  ) {}

  /** Returns the defaults of the sub-charts along a scope, then the chart's own, which override them. */
  layersFor(scope: readonly string[]): ValuesLayer[] {
    const layers: ValuesLayer[] = [];
    let tree: ChartTree | undefined = this.tree;
    for (let depth = 0; tree; depth++) {
      const { folder } = tree.chart;
      const path = join(folder, DEFAULTS_FILE);
      const mayRead = objectionToReading(path, this.context.boundaryOf(folder)) === undefined;
      const root = mayRead ? this.#read(path) : undefined;
      if (root) layers.unshift({ root, scope: scope.slice(0, depth), isDefault: true });
      tree = subtreeOf(tree, scope[depth]);
    }
    return layers;
  }

  layerOf(values: string | Field): ValuesLayer[] {
    const root = typeof values === 'string' ? this.#read(values) : values;
    const isDefault = values === join(this.tree.chart.folder, DEFAULTS_FILE);
    return root && isMapping(root.value) ? [{ root, scope: [], isDefault }] : [];
  }

  /** Returns a values file that sets nothing yet. */
  emptyFile(path: string): SourceFile | undefined {
    const root = this.#read(path);
    const isEmpty = root && root.entries().length === 0 && (!root.isSet || isMapping(root.value));
    return isEmpty ? root.locate().file : undefined;
  }

  #read(path: string): Field | undefined {
    const read = () =>
      statOf(path)?.isFile()
        ? ignoringBadInput(() => parseSingleDocument(this.context.read(path)))
        : undefined;
    return getOrCreate(this.#files, path, () => read() ?? null) ?? undefined;
  }
}

function subtreeOf(tree: ChartTree, alias: string | undefined): ChartTree | undefined {
  if (alias === undefined) return undefined;
  const name = tree.chart.dependencies.find((each) => each.alias === alias)?.name ?? alias;
  return [...tree.vendored, ...tree.borrowed].find(({ chart }) => chart.name === name);
}
