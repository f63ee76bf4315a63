import { unique } from '../base/collections.ts';
import { LIMITS } from '../base/limits.ts';
import type { Problem } from '../base/problem.ts';
import type { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import { LoadContext, type LoadOptions } from '../sources/context.ts';
import { FileIndex, pathsOnDisk, STDIN_PATH } from '../sources/file-index.ts';
import { SOURCES } from '../sources/registry.ts';
import { withScratch } from '../sources/scratch.ts';
import type { RenderJob, Source } from '../sources/source.ts';
import { parseUnitName } from '../sources/unit-name.ts';
import {
  environmentOfJob,
  isJobDeclaredIn,
  isJobOutside,
  isUnitIn,
  jobFilterFor,
} from './environment-option.ts';
import { excusedFailures } from './excused-failures.ts';
import { FollowedRender } from './followed-render.ts';
import { type JobPlan, nextAmong, planJobs } from './job-plan.ts';
import { JobRunner } from './job-runner.ts';
import { Rendered } from './surroundings.ts';

export interface LoadedUnits {
  readonly units: readonly Unit[];
  readonly problems: readonly Problem[];
  readonly unseen: readonly Unseen[];
  /** The number of charts and overlays that gave no unit. */
  readonly failedRenders: number;
  /** The environments of the jobs that `--environment` left out. */
  readonly skippedEnvironments?: readonly string[];
}

/** A job that renders its own settings would otherwise run again for ever. */
const MOST_RERUNS = 2;

const TOO_MANY: Problem = {
  message: `What is deployed here leads to more than ${LIMITS.releases} releases, or goes more than ${LIMITS.deployRounds} levels deep, so the rest was not rendered. Look for an Application that deploys ever new copies of itself, or check one folder at a time.`,
};

/**
 * Turns paths into units. It runs the jobs that the sources discover, then those that the objects lead
 * to, until none is new. Bad input becomes a problem, and the rest is still loaded.
 */
export async function loadUnits(
  paths: readonly string[],
  options: LoadOptions,
  sources: readonly Source[] = SOURCES,
): Promise<LoadedUnits> {
  return (await startLoad(paths, options, sources)).run();
}

/** Discovers the jobs, and runs none of them yet. */
export async function startLoad(
  paths: readonly string[],
  options: LoadOptions,
  sources: readonly Source[] = SOURCES,
): Promise<Load> {
  const context = new LoadContext({ ...options, named: pathsOnDisk(paths, options.cwd) });
  const files = FileIndex.of(context, paths.includes(STDIN_PATH));
  const discovered: RenderJob[] = [];
  for (const source of sources)
    discovered.push(...((await source.discover?.(files, context)) ?? []));
  return new Load(discovered, sources, context, jobFilterFor(files, context));
}

export class Load {
  readonly #runner: JobRunner;
  readonly #results = new Map<string, FollowedRender>();
  readonly #forgotten = new Map<string, number>();
  /** The jobs that counted when `run` last ended. */
  plan: JobPlan = planJobs([], () => []);

  constructor(
    private readonly discovered: readonly RenderJob[],
    private readonly sources: readonly Source[],
    readonly context: LoadContext,
    private readonly mayConcern: (job: RenderJob) => boolean,
  ) {
    this.#runner = new JobRunner(context);
  }

  /** It is undefined for a job that has not run. */
  resultOf({ key }: RenderJob): FollowedRender | undefined {
    return this.#results.get(key);
  }

  /** It may be called again with more jobs wanted, and then runs only those. */
  run(isWanted: (job: RenderJob) => boolean = () => true): Promise<LoadedUnits> {
    return withScratch(this.context.options, () => this.#run(isWanted));
  }

  async #run(isWanted: (job: RenderJob) => boolean): Promise<LoadedUnits> {
    const discovered = new Set(this.discovered.map(({ key }) => key));
    for (;;) {
      const plan = (this.plan = await this.#plan());
      const missing = plan.needed.filter(
        (job) => !this.#results.has(job.key) && isWanted(job) && this.mayConcern(job),
      );
      if (missing.length === 0) return this.#loaded(plan);
      if (
        plan.needed.length - discovered.size > LIMITS.releases ||
        plan.depth > LIMITS.deployRounds
      ) {
        this.context.problems.push(TOO_MANY);
        return this.#loaded(plan);
      }
      // Copies that multiply reach the limit of depth far sooner along one branch than level by level.
      const { repeating } = plan;
      const next =
        repeating && missing.includes(repeating) ? [repeating] : nextAmong(missing, discovered);
      for (const [key, render] of await this.#runner.run(next, missing))
        this.#results.set(key, new FollowedRender(render, this.sources, this.context.options));
    }
  }

  /** Follows what has been rendered, and works out which jobs count. */
  async #plan(): Promise<JobPlan> {
    const all = [...this.#results.values()];
    const rendered = new Rendered(all.flatMap(({ render }) => render.units));
    const outdated = await Promise.all(all.map((each) => each.follow(rendered)));
    for (const job of outdated.flatMap((jobs) => jobs ?? [])) this.#forget(job);
    const byFile = new Map(all.flatMap(({ jobsByFile }) => [...jobsByFile]));
    return planJobs(
      this.discovered,
      (key) => byFile.get(key) ?? this.#results.get(key)?.jobs ?? [],
    );
  }

  /** A job that was made before all that it needs was known runs once more. */
  #forget({ key }: RenderJob): void {
    const times = this.#forgotten.get(key) ?? 0;
    if (!this.#results.has(key) || times >= MOST_RERUNS) return;
    this.#forgotten.set(key, times + 1);
    this.#results.delete(key);
    this.context.options.renders?.delete(key);
  }

  /** A unit of another environment that deploys to the wanted one may also have failed to follow something there. */
  #unseenInHubs(shown: readonly RenderJob[], superseded: ReadonlySet<string>): Unseen[] {
    const { environment: wanted } = this.context.options;
    if (wanted === undefined) return [];
    return shown
      .flatMap(({ key }) => this.#results.get(key) ?? [])
      .filter(({ jobs, jobsByFile }) =>
        [jobs, ...jobsByFile.values()].flat().some((job) => isJobDeclaredIn(job, wanted)),
      )
      .flatMap((result) => result.shown(superseded).units)
      .flatMap((unit) => (isUnitIn(unit, wanted) ? [] : (unit.notFollowed ?? [])));
  }

  /** Adds to a release's own declaring file those of the releases and overlays that lead to it. */
  #withLeaders(unit: Unit, job: RenderJob, { leaders }: JobPlan): Unit {
    if (!unit.declaredIn) return unit;
    const files = [...unit.declaredIn];
    for (let from = leaders.get(job.key); from; from = leaders.get(from.key))
      for (const { declaredIn, rendering, name } of this.resultOf(from)?.render.units ?? [])
        if (rendering ?? declaredIn)
          files.push(...(declaredIn?.length ? declaredIn : [parseUnitName(name).path]));
    return { ...unit, declaredIn: unique(files.toReversed()).toReversed() };
  }

  #loaded(plan: JobPlan): LoadedUnits {
    const { shown, superseded } = plan;
    const { problems, unseen, options } = this.context;
    const failed = shown.filter(
      ({ key, progressName }) => progressName && this.#results.get(key)?.render.units.length === 0,
    );
    const excused = excusedFailures(failed, shown, this.context);
    const renders = [
      { units: [], problems, unseen: [...unseen, ...this.#unseenInHubs(shown, superseded)] },
      ...shown.flatMap((job) => {
        const result = this.#results.get(job.key);
        const render = excused.get(job) ?? result?.shown(superseded);
        if (!render) return [];
        const isIrrelevant = isJobOutside(job, options.environment) && result?.jobs.length === 0;
        const units = render.units.map((unit) => this.#withLeaders(unit, job, plan));
        return isIrrelevant ? { units, problems: [], unseen: [] } : { ...render, units };
      }),
    ];
    return {
      failedRenders: failed.length - excused.size,
      skippedEnvironments: shown
        .filter((job) => !this.mayConcern(job))
        .flatMap((job) => environmentOfJob(job) ?? []),
      units: renders.flatMap(({ units }) => units),
      problems: renders.flatMap((each) => each.problems),
      unseen: renders.flatMap((each) => each.unseen),
    };
  }
}
