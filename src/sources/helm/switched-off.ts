import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { isInside } from '../../base/paths.ts';
import { Unseen } from '../../base/unseen.ts';
import type { LoadContext } from '../context.ts';
import { declaresWorkload, embedsWorkload } from '../workload-text.ts';
import type { ChartTemplates, TemplateBody } from './chart-templates.ts';
import type { ChartTree } from './chart-tree.ts';
import { CHART_FILE } from './chart.ts';

const NO_WORKLOAD = new Unseen(
  'not-rendered',
  'Charts that render none of their workloads with these values; give others with --values, or under charts in seatrial.yaml',
);
const SWITCHED_OFF = new Unseen('not-rendered', 'Workloads that the values switch off');

const TEST_HOOK = /helm\.sh\/hook["']?: *["']?test/;
const KIND_WITHOUT_PODS = /^kind: *["']?(ConfigMap|Secret|CustomResourceDefinition)\b/m;

/**
 * Names the templates that hold a workload and rendered none. A sub-chart or a chart that rendered no
 * workload at all is named once, as a whole.
 * @param rendered The templates and archives that gave a workload.
 */
export function switchedOffIn(
  tree: ChartTree,
  templates: ChartTemplates,
  rendered: readonly string[],
  context: LoadContext,
): Unseen[] {
  const off = templates
    .reaching(holdsWorkload)
    .filter(({ path, text }) => !rendered.includes(path) && !TEST_HOOK.test(text))
    .map(({ path }) => path);
  if (off.length === 0) return [];
  const { folder } = tree.chart;
  const chartFile = { file: context.nameOf(join(folder, CHART_FILE)) };
  if (rendered.length === 0) return [NO_WORKLOAD.about(context.nameOf(folder), chartFile)];

  const idle = [...tree.vendored, ...tree.borrowed]
    .map(({ chart }) => chart.folder)
    .filter((each) => !rendered.some((path) => isInside(each, path)));
  return unique(off.map((path) => idle.find((each) => isInside(each, path)) ?? path)).map((path) =>
    SWITCHED_OFF.about(context.nameOf(path), chartFile),
  );
}

function holdsWorkload({ text }: TemplateBody): boolean {
  return declaresWorkload(text) || (embedsWorkload(text) && !KIND_WITHOUT_PODS.test(text));
}
