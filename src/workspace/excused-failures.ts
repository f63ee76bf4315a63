import { resolve } from 'node:path';
import { Unseen } from '../base/unseen.ts';
import type { LoadContext, Render } from '../sources/context.ts';
import type { RenderJob } from '../sources/source.ts';
import { parseUnitName } from '../sources/unit-name.ts';
import { isJobOutside } from './environment-option.ts';

const LEFT_OVER = new Unseen(
  'left-out',
  'Charts, values files and overlays that do not render, and that nothing here deploys',
);

/** Picks the failed jobs that are no problem, and returns what to show in place of each. */
export function excusedFailures(
  failed: readonly RenderJob[],
  all: readonly RenderJob[],
  { options }: LoadContext,
): Map<RenderJob, Omit<Render, 'drafts'>> {
  const saysWhatIsDeployed = all.some(isDeployed);
  const askedFor = new Set([...(options.named ?? []), ...options.charts.map(({ path }) => path)]);
  const isAskedFor = (name: string) =>
    [name, parseUnitName(name).path].some((path) => askedFor.has(resolve(options.cwd, path)));
  const excused = new Map<RenderJob, Omit<Render, 'drafts'>>();
  for (const job of failed) {
    const { progressName: name = '', mayDeploy } = job;
    if (isJobOutside(job, options.environment))
      excused.set(job, { units: [], problems: [], unseen: [] });
    else if (saysWhatIsDeployed && !isDeployed(job) && !mayDeploy && !isAskedFor(name))
      excused.set(job, { units: [], problems: [], unseen: [LEFT_OVER.about(name)] });
  }
  return excused;
}

function isDeployed({ environment, standsAlone }: RenderJob): boolean {
  return environment !== undefined && !standsAlone;
}
