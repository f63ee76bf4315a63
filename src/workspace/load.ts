import type { Problem } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import { isBuiltInGroup } from '../kube/objects/object.ts';
import { LoadContext, type LoadOptions, type Render } from '../sources/context.ts';
import { FileIndex, pathsOnDisk, STDIN_PATH } from '../sources/file-index.ts';
import { SOURCES } from '../sources/registry.ts';
import type { RenderJob, Source } from '../sources/source.ts';
import { planJobs } from './job-plan.ts';
import { JobRunner } from './job-runner.ts';

export interface LoadedUnits {
  readonly units: readonly Unit[];
  readonly problems: readonly Problem[];
  readonly unseen: readonly Unseen[];
  /** The number of charts and overlays that gave no unit. */
  readonly failedRenders: number;
}

/**
 * Turns paths into units. It runs the jobs that the sources discover, then those that the objects lead
 * to, until none is new. Bad input becomes a problem, and the rest is still loaded.
 */
export async function loadUnits(
  paths: readonly string[],
  options: LoadOptions,
  sources: readonly Source[] = SOURCES,
): Promise<LoadedUnits> {
  const context = new LoadContext({ ...options, named: pathsOnDisk(paths, options.cwd) });
  const files = await FileIndex.of(context, paths.includes(STDIN_PATH));
  const discovered: RenderJob[] = [];
  for (const source of sources)
    discovered.push(...((await source.discover?.(files, context)) ?? []));

  const runner = new JobRunner(context);
  const results = new Map<string, FollowedRender>();
  for (;;) {
    const { needed, shown } = planJobs(discovered, (key) => results.get(key)?.jobs ?? []);
    const missing = needed.filter(({ key }) => !results.has(key));
    if (missing.length === 0) return loadedBy(shown, results, context);
    for (const [key, render] of await runner.run(missing))
      results.set(key, follow(render, sources, context.options));
  }
}

function loadedBy(
  jobs: readonly RenderJob[],
  results: ReadonlyMap<string, FollowedRender>,
  discovery: LoadContext,
): LoadedUnits {
  const renders = [
    { units: [], problems: discovery.problems, unseen: discovery.unseen },
    ...jobs.flatMap(({ key }) => results.get(key) ?? []),
  ];
  return {
    failedRenders: jobs.filter(
      ({ key, progressName }) => progressName && results.get(key)?.units.length === 0,
    ).length,
    units: renders.flatMap(({ units }) => units),
    problems: renders.flatMap(({ problems }) => problems),
    unseen: renders.flatMap(({ unseen }) => unseen),
  };
}

interface FollowedRender extends Omit<Render, 'drafts'> {
  /** The jobs that the render's objects lead to. */
  readonly jobs: readonly RenderJob[];
}

function follow(render: Render, sources: readonly Source[], options: LoadOptions): FollowedRender {
  const context = new LoadContext(options);
  const jobs: RenderJob[] = [];
  const units = render.units.map((unit) => {
    const leads = unit.objects
      .filter(({ group }) => !isBuiltInGroup(group))
      .flatMap((object) =>
        sources.flatMap(
          (source) => context.attempt(() => source.follow?.(object, unit, context)) ?? [],
        ),
      );
    for (const lead of leads) if (!(lead instanceof Unseen)) jobs.push(lead);
    return {
      ...unit,
      notFollowed: [...(unit.notFollowed ?? []), ...leads.filter((lead) => lead instanceof Unseen)],
    };
  });
  return {
    units,
    jobs,
    problems: [...render.problems, ...context.problems],
    unseen: [...render.unseen, ...context.unseen],
  };
}
