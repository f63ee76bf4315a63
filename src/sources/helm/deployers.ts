import { join } from 'node:path';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { MENTIONS_DEPLOYER } from '../deployment.ts';
import { cachePerLoad } from '../load-cache.ts';
import { templateFilesOf } from './chart-templates.ts';
import type { ChartTree } from './chart-tree.ts';
import type { NamedRelease } from './named-release.ts';

const searchedOnce = cachePerLoad<boolean>();

/** Whether the templates of a chart or its sub-charts, or the values of a release, name objects that deploy others. */
export function mayRenderDeployers(
  tree: ChartTree,
  { values }: NamedRelease,
  context: LoadContext,
): boolean {
  const mentions = (text = '') => MENTIONS_DEPLOYER.test(text);
  const { folder } = tree.chart;
  return (
    searchedOnce(context, folder, () =>
      templateFilesOf(tree, context).some(({ text }) => mentions(text)),
    ) ||
    [join(folder, 'values.yaml'), ...values].some((each) =>
      typeof each === 'string'
        ? searchedOnce(context, each, () =>
            mentions(ignoringBadInput(() => context.readConfined(each).text)),
          )
        : mentions(JSON.stringify(each.value)),
    )
  );
}
