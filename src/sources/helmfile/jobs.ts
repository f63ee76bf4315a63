import { dirname } from 'node:path';
import { groupBy, unique } from '../../base/collections.ts';
import { InputError, problemOf } from '../../base/problem.ts';
import type { Unseen } from '../../base/unseen.ts';
import type { LoadContext } from '../context.ts';
import type { FileIndex } from '../file-index.ts';
import type { RenderJob } from '../source.ts';
import { applicationOf, DEFAULT_ENVIRONMENT, environmentNamedAfter, idOf } from './names.ts';
import { mayRunProgram, programJobsOf } from './program.ts';
import { jobForRelease } from './release-job.ts';
import { type HelmfileRun, runsOf } from './run.ts';

/** Returns a job for each release in each environment, and claims the files that they read. */
export async function jobsForStates(
  paths: readonly string[],
  files: FileIndex,
  context: LoadContext,
): Promise<RenderJob[]> {
  const runs = runsOf(paths, context);
  const names = environmentNames(runs, context);
  const jobs = await Promise.all(runs.map((run) => jobsOf(run, names.get(run) ?? '', context)));
  const own = new Set([
    ...paths,
    ...runs.flatMap(({ inputs }) => inputs.flatMap((each) => [...each.paths])),
  ]);
  files.claim((path) => own.has(path));
  return jobs.flat();
}

async function jobsOf(
  run: HelmfileRun,
  environment: string,
  context: LoadContext,
): Promise<RenderJob[]> {
  const hasContexts = unique(run.releases.map(({ identity }) => identity.KubeContext)).length > 1;
  const jobs = await Promise.all(
    run.releases.map(async (release) => {
      const { KubeContext } = release.identity;
      const name = hasContexts && KubeContext ? `${environment}/${KubeContext}` : environment;
      try {
        return [await jobForRelease(release, run, name, context)];
      } catch (error) {
        context.problems.push(problemOf(error));
        return [];
      }
    }),
  );
  const asked: Unseen[] = [];
  for (const { subject, error } of run.failures) {
    if (error instanceof InputError) context.problems.push(problemOf(error));
    else (mayRunProgram(error, context) ? asked : context.unseen).push(error.about(subject));
  }
  if (asked.length === 0) return jobs.flat();
  const known = new Set(
    run.releases.map(({ identity }) => idOf(identity.Namespace, identity.Name)),
  );
  const rest = await programJobsOf(run, environment, known, context);
  if (!rest) context.unseen.push(...asked);
  return [...jobs.flat(), ...(rest ?? [])];
}

/**
 * Releases of one environment are compared with each other. Two states that deploy the same release cannot be
 * meant for one cluster, so theirs are told apart by their paths.
 */
function environmentNames(
  runs: readonly HelmfileRun[],
  context: LoadContext,
): Map<HelmfileRun, string> {
  const nameOf = ({ environment, path }: HelmfileRun) =>
    environment === DEFAULT_ENVIRONMENT
      ? environmentNamedAfter(path, context.boundaryOf(dirname(path)))
      : environment;
  const names = new Map<HelmfileRun, string>();
  for (const [name, sharing] of groupBy(runs, nameOf)) {
    const ids = sharing.flatMap(({ releases }) =>
      unique(releases.map(({ identity }) => idOf(identity.Namespace, identity.Name))),
    );
    const areRivals = unique(ids).length < ids.length;
    for (const run of sharing)
      names.set(run, areRivals ? `${context.nameOf(applicationOf(run.path))}:${name}` : name);
  }
  return names;
}
