import { availableParallelism } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { problemOf } from '../base/problem.ts';
import type { Unit } from '../inventory/unit.ts';
import { LoadContext, type Render } from '../sources/context.ts';
import { isRenderedByProgram, type RenderJob } from '../sources/source.ts';

/** Runs render jobs, as many programs at a time as there are cores. A job that fails stops no other. */
export class JobRunner {
  #done = 0;
  #total = 0;

  constructor(private readonly context: LoadContext) {}

  /**
   * Returns each job's render by its key, in the order of the jobs.
   * @param waiting All the jobs that are yet to run, which the progress counts.
   */
  async run(jobs: readonly RenderJob[], waiting = jobs): Promise<Map<string, Render>> {
    const programs = jobs.filter(isRenderedByProgram).length;
    this.#total = this.#done + waiting.filter(isRenderedByProgram).length;
    const limit =
      programs > 0 ? (await import('p-limit')).default(availableParallelism()) : undefined;
    const started = jobs.map(async (job) => {
      const { key, progressName: name } = job;
      const render =
        limit && name !== undefined
          ? limit(() => this.#withProgress(job, name))
          : this.#render(job);
      return [key, await render] as const;
    });
    return new Map(await Promise.all(started));
  }

  async #withProgress(job: RenderJob, name: string): Promise<Render> {
    const { onProgress } = this.context.options;
    onProgress?.({ done: this.#done, total: this.#total, name });
    const render = await this.#render(job);
    this.#done++;
    onProgress?.({ done: this.#done, total: this.#total, name });
    return render;
  }

  async #render(job: RenderJob): Promise<Render> {
    const { options } = this.context;
    const drafts = this.context.draftsAmong((path) => job.uses(path, this.context));
    const earlier = options.renders?.get(job.key);
    const settings = options.renders && job.settings?.();
    if (earlier && isDeepStrictEqual([earlier.drafts, earlier.settings], [drafts, settings]))
      return earlier;

    const context = new LoadContext(options);
    const { problems, unseen } = context;
    let units: readonly Unit[] = [];
    try {
      units = await job.render(context);
    } catch (error) {
      problems.push(problemOf(error));
    }
    const render = { drafts, settings, units, problems, unseen };
    options.renders?.set(job.key, render);
    return render;
  }
}
