import { Unseen } from '../base/unseen.ts';
import type { Render } from '../sources/context.ts';
import { environmentOf } from '../sources/environment-name.ts';
import type { RenderJob } from '../sources/source.ts';

const LEFT_OVER = new Unseen(
  'left-out',
  'Values files that do not render, and that no release of their environment names',
);

/**
 * Picks the failed jobs that are no problem, and returns what to show in place of each.
 * @param wanted The environment that the run is narrowed to.
 */
export function excusedFailures(
  failed: readonly RenderJob[],
  all: readonly RenderJob[],
  wanted: string | undefined,
): Map<RenderJob, Omit<Render, 'drafts'>> {
  const declared = new Set(all.filter((job) => !job.standsAlone).map((job) => job.environment));
  const excused = new Map<RenderJob, Omit<Render, 'drafts'>>();
  for (const job of failed) {
    if (isOutside(job, wanted)) excused.set(job, { units: [], problems: [], unseen: [] });
    else if (job.standsAlone && !job.mayDeploy && declared.has(job.environment))
      excused.set(job, {
        units: [],
        problems: [],
        unseen: [LEFT_OVER.about(job.progressName ?? '')],
      });
  }
  return excused;
}

/** Whether a chart or an overlay belongs to another environment. One that deploys others may lead to any. */
export function isOutside(
  { environment, progressName: name, mayDeploy }: RenderJob,
  wanted: string | undefined,
): boolean {
  if (wanted === undefined || name === undefined || mayDeploy) return false;
  return wanted !== (environment ?? environmentOf({ name, objects: [] }));
}
