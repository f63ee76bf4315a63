import type { Problem } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import { isBuiltInGroup } from '../kube/objects/object.ts';
import { LoadContext, type LoadOptions } from '../sources/context.ts';
import { FileIndex, pathsOnDisk, STDIN_PATH } from '../sources/file-index.ts';
import { SOURCES } from '../sources/registry.ts';
import type { RenderJob, Source } from '../sources/source.ts';
import { JobRunner } from './job-runner.ts';

export interface LoadedUnits {
  readonly units: readonly Unit[];
  readonly problems: readonly Problem[];
  readonly unseen: readonly Unseen[];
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
  const superseded = new Set<string>();
  for (let wave = discovered; wave.length > 0;) {
    for (const job of wave) for (const key of job.supersedes ?? []) superseded.add(key);
    const fresh = new Map(
      wave
        .filter(({ key }) => !results.has(key) && !superseded.has(key))
        .map((job) => [job.key, job]),
    );
    wave = [];
    for (const [key, render] of await runner.run([...fresh.values()])) {
      const followed = follow(render, sources, context.options);
      results.set(key, followed);
      wave.push(...followed.jobs);
    }
  }

  // What only a superseded job led to is not deployed either.
  const kept = new Set(discovered.map(({ key }) => key));
  const renders: LoadedUnits[] = [
    { units: [], problems: context.problems, unseen: context.unseen },
  ];
  for (const key of kept) {
    const result = superseded.has(key) ? undefined : results.get(key);
    if (result) renders.push(result);
    for (const job of result?.jobs ?? []) kept.add(job.key);
  }
  return {
    units: renders.flatMap(({ units }) => units),
    problems: renders.flatMap(({ problems }) => problems),
    unseen: renders.flatMap(({ unseen }) => unseen),
  };
}

interface FollowedRender extends LoadedUnits {
  /** The jobs that the render's objects lead to. */
  readonly jobs: readonly RenderJob[];
}

function follow(
  render: LoadedUnits,
  sources: readonly Source[],
  options: LoadOptions,
): FollowedRender {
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
    return { ...unit, notFollowed: leads.filter((lead) => lead instanceof Unseen) };
  });
  return {
    units,
    jobs,
    problems: [...render.problems, ...context.problems],
    unseen: [...render.unseen, ...context.unseen],
  };
}
