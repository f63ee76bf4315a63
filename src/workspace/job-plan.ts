import { isRenderedByProgram, type RenderJob } from '../sources/source.ts';

/** Returns the jobs that a job has led to, which are none if it has not run yet. */
type Followers = (key: string) => readonly RenderJob[];

export interface JobPlan {
  readonly needed: readonly RenderJob[];
  /** The needed jobs whose objects are checked. */
  readonly shown: readonly RenderJob[];
  readonly superseded: ReadonlySet<string>;
  /** The length of the longest way from a discovered job to a needed one. */
  readonly depth: number;
  /** A job at that depth that may deploy others, and renders what a job on the way to it renders too. */
  readonly repeating: RenderJob | undefined;
  /** The job that leads to each needed one, by its key. A discovered job has none. */
  readonly leaders: ReadonlyMap<string, RenderJob | undefined>;
}

/** How a job is reached from a discovered one. */
interface Way {
  readonly job: RenderJob;
  readonly depth: number;
  readonly from?: Way;
}

/**
 * Works out which jobs count, given those that have run. A superseded job is dropped together with all
 * that only it leads to. The exception is a job that itself leads to its replacement, as a chart that
 * deploys itself does: it must still run, but its own objects are not shown.
 */
export function planJobs(discovered: readonly RenderJob[], followersOf: Followers): JobPlan {
  const dropped = new Set<string>();
  const reachable = () => reachableFrom(discovered, followersOf, dropped).map(({ job }) => job);
  // Dropping one job can take another's replacement with it, and then that other job is back.
  const restoreOrphans = () => {
    const stillReplaced = supersededBy(reachable());
    for (const key of dropped) if (!stillReplaced.has(key)) dropped.delete(key);
  };
  const candidates = [...supersededBy(reachable())];
  // Most often every job can be dropped at once, and only those that come back are tried one by one.
  for (const key of candidates) dropped.add(key);
  restoreOrphans();
  const present = new Set(reachable().map(({ key }) => key));
  for (const key of candidates.filter((each) => present.has(each))) {
    dropped.add(key);
    restoreOrphans();
  }
  const ways = reachableFrom(discovered, followersOf, dropped);
  const needed = ways.map(({ job }) => job);
  const depth = ways.at(-1)?.depth ?? 0;
  const superseded = supersededBy(needed);
  return {
    needed,
    shown: needed.filter(({ key }) => !superseded.has(key)),
    superseded,
    depth,
    repeating: ways.find((way) => way.depth === depth && way.job.mayDeploy && repeats(way))?.job,
    leaders: new Map(ways.map(({ job, from }) => [job.key, from?.job])),
  };
}

/** Two jobs render the same chart or overlay if they take the place of the same one. */
function repeats({ job, from }: Way): boolean {
  const [own] = job.supersedes ?? [];
  if (own === undefined) return false;
  for (let way = from; way; way = way.from) if (way.job.supersedes?.[0] === own) return true;
  return false;
}

/**
 * Chooses the jobs to run next, so that little is rendered only to be superseded: first those that run
 * no program, then those that may deploy others, and among these first the ones that are deployed.
 */
export function nextAmong(
  missing: readonly RenderJob[],
  discovered: ReadonlySet<string>,
): readonly RenderJob[] {
  const ranks: ((job: RenderJob) => unknown)[] = [
    (job) => !isRenderedByProgram(job),
    ({ mayDeploy, key }) => mayDeploy && !discovered.has(key),
    ({ mayDeploy }) => mayDeploy,
  ];
  return (
    ranks.map((hasRank) => missing.filter(hasRank)).find(({ length }) => length > 0) ?? missing
  );
}

function supersededBy(jobs: readonly RenderJob[]): Set<string> {
  return new Set(jobs.flatMap(({ supersedes = [] }) => supersedes));
}

/** Returns the shortest way to each job, nearest first. */
function reachableFrom(
  roots: readonly RenderJob[],
  followersOf: Followers,
  dropped: ReadonlySet<string>,
): Way[] {
  const found = new Map<string, Way>();
  const add = (way: Way) => {
    const { key } = way.job;
    if (!dropped.has(key) && !found.has(key)) found.set(key, way);
  };
  for (const job of roots) add({ job, depth: 0 });
  // A Map also visits the entries that are added while it is being read.
  for (const [key, from] of found) {
    const followers = followersOf(key);
    // A replacement leads to the other followers again, as they are once it has patched them.
    const replacements = followers.filter(({ supersedes }) => supersedes?.includes(key));
    for (const job of replacements.length > 0 ? replacements : followers)
      add({ job, depth: from.depth + 1, from });
  }
  return [...found.values()];
}
