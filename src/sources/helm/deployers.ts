import { join } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { entriesOrNone, ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { MENTIONS_DEPLOYER } from '../deployment.ts';
import type { ChartTree } from './chart-tree.ts';

const answers = new WeakMap<object, Map<string, boolean>>();

/** Whether a chart's own templates seem to hold objects that deploy others. A wrong answer only costs time. */
export function mayRenderDeployers({ chart }: ChartTree, context: LoadContext): boolean {
  const mentions = (folder: string): boolean =>
    entriesOrNone(folder).some((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return mentions(path);
      return (
        entry.isFile() &&
        MENTIONS_DEPLOYER.test(ignoringBadInput(() => context.read(path).text) ?? '')
      );
    });
  return getOrCreate(
    getOrCreate(answers, context.options, () => new Map()),
    chart.folder,
    () => mentions(join(chart.folder, 'templates')),
  );
}
