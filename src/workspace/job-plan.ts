import type { RenderJob } from '../sources/source.ts';

/** Returns the jobs that a job has led to, which are none if it has not run yet. */
type Followers = (key: string) => readonly RenderJob[];

/**
 * Works out which jobs count, given those that have run. A superseded job is dropped together with all
 * that only it leads to. The exception is a job that itself leads to its replacement, as a chart that
 * deploys itself does: it must still run, but its own objects are not shown.
 */
export function planJobs(
  discovered: readonly RenderJob[],
  followersOf: Followers,
): { needed: RenderJob[]; shown: RenderJob[] } {
  const dropped = new Set<string>();
  const reachable = () => reachableFrom(discovered, followersOf, dropped);
  // Dropping one job can take another's replacement with it, and then that other job is back.
  const restoreOrphans = () => {
    const stillReplaced = supersededBy(reachable());
    for (const key of dropped) if (!stillReplaced.has(key)) dropped.delete(key);
  };
  for (const key of supersededBy(reachable())) {
    dropped.add(key);
    restoreOrphans();
  }
  const needed = reachable();
  const superseded = supersededBy(needed);
  return { needed, shown: needed.filter(({ key }) => !superseded.has(key)) };
}

function supersededBy(jobs: readonly RenderJob[]): Set<string> {
  return new Set(jobs.flatMap(({ supersedes = [] }) => supersedes));
}

function reachableFrom(
  roots: readonly RenderJob[],
  followersOf: Followers,
  dropped: ReadonlySet<string>,
): RenderJob[] {
  const found = new Map<string, RenderJob>();
  const add = (job: RenderJob) =>
    dropped.has(job.key) || found.has(job.key) || found.set(job.key, job);
  roots.forEach(add);
  // A Map also visits the entries that are added while it is being read.
  for (const key of found.keys()) followersOf(key).forEach(add);
  return [...found.values()];
}
