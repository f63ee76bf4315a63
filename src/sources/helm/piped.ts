import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import type { SourceFile } from '../../base/source-file.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';
import { type ChartTree, fileOfSource, resolveTree } from './chart-tree.ts';
import { type Chart, chartAt } from './chart.ts';
import { readHelmOutput } from './output.ts';

const SEARCH_DEPTH = 3;

/** Reads a render that someone else made. Its templates are used if their chart is nearby. */
export function readPipedRender(input: SourceFile, context: LoadContext): KubeObject[] {
  let nearby: Chart[] | undefined;
  const treesByName = new Map<string, ChartTree[]>();
  const pathOf = (source: string) => {
    const parts = source.split('/');
    const name = parts[0] ?? '';
    const [tree, rival] = getOrCreate(treesByName, name, () => {
      nearby ??= chartsBelow(context.options.cwd, SEARCH_DEPTH, context);
      return nearby
        .filter((chart) => chart.name === name)
        .flatMap((chart) => context.attempt(() => resolveTree(chart, [], context)) ?? []);
    });
    return tree && !rival && !parts.includes('..') ? fileOfSource(tree, source) : undefined;
  };
  const { objects, problems } = readHelmOutput(input, pathOf, context.options.namespace, context);
  context.problems.push(...problems);
  return objects;
}

function chartsBelow(folder: string, depth: number, context: LoadContext): Chart[] {
  const chart = chartAt(folder, context);
  if (chart || depth === 0) return chart ? [chart] : [];
  return subfoldersOf(folder).flatMap((subfolder) => chartsBelow(subfolder, depth - 1, context));
}

function subfoldersOf(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(
        (entry) => entry.isDirectory() && entry.name !== '.git' && entry.name !== 'node_modules',
      )
      .map(({ name }) => join(folder, name));
  } catch {
    // The search is a courtesy: without the chart, findings still name the template.
    return [];
  }
}
