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
  // A job that deploys others may have led to any environment.
  for (const job of failed.filter(({ mayDeploy }) => !mayDeploy)) {
    const { environment, progressName: name = '', standsAlone } = job;
    const isElsewhere =
      wanted !== undefined && wanted !== (environment ?? environmentOf({ name, objects: [] }));
    if (isElsewhere || (standsAlone && declared.has(environment)))
      excused.set(job, {
        units: [],
        problems: [],
        unseen: isElsewhere ? [] : [LEFT_OVER.about(name)],
      });
  }
  return excused;
}
