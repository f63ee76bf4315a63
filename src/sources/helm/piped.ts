import { join } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import type { SourceFile } from '../../base/source-file.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { entriesOrNone } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { type ChartTree, fileOfSource, resolveTree } from './chart-tree.ts';
import { type Chart, chartAt } from './chart.ts';
import { readHelmOutput } from './output.ts';

const SEARCH_DEPTH = 3;

/** Reads piped `helm template` output. Findings point into the templates if the chart is nearby. */
export function readPipedRender(input: SourceFile, context: LoadContext): KubeObject[] {
  let nearby: Chart[] | undefined;
  const treesByName = new Map<string, ChartTree[]>();
  const pathOf = (source: string) => {
    const parts = source.split('/');
    const name = parts[0] ?? '';
    const [tree, another] = getOrCreate(treesByName, name, () => {
      nearby ??= chartsBelow(context.options.cwd, SEARCH_DEPTH, context);
      return nearby
        .filter((chart) => chart.name === name)
        .flatMap((chart) => context.attempt(() => resolveTree(chart, [], context)) ?? []);
    });
    return tree && !another && !parts.includes('..') ? fileOfSource(tree, source) : undefined;
  };
  const { objects, problems } = readHelmOutput(input, pathOf, context.options.namespace, context);
  context.problems.push(...problems);
  return objects;
}

function chartsBelow(folder: string, depth: number, context: LoadContext): Chart[] {
  const chart = chartAt(folder, context);
  if (chart || depth === 0) return chart ? [chart] : [];
  // A folder that cannot be listed is no problem: without the chart, findings still name the template.
  return entriesOrNone(folder)
    .filter((entry) => entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name))
    .flatMap(({ name }) => chartsBelow(join(folder, name), depth - 1, context));
}
