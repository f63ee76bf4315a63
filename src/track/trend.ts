import { sum } from '../base/collections.ts';
import { holdsPath } from './baseline-place.ts';
import type { Run } from './history.ts';
import type { Sight } from './sight.ts';

/**
 * Returns the runs that the last one can be compared with, itself included. Among them, no count
 * falls because a run saw less than the one before it.
 */
export function comparableRuns(runs: readonly Run[]): Set<Run> {
  // A run that sees less starts a series of its own, so a lasting change still gets a trend.
  const series: Run[][] = [];
  let current: Run[] = [];
  for (const run of runs) {
    const continues = (each: readonly Run[]) => each.slice(-1).every((last) => !mayHide(last, run));
    const hasRegainedSight = current.slice(-1).some((last) => seesLess(run, last));
    const next = continues(current) && !hasRegainedSight ? current : series.find(continues);
    current = next ?? [];
    if (current.length === 0) series.push(current);
    current.push(run);
  }
  return new Set(current);
}

/** Whether `run` counts less of something than `earlier`, and a loss of sight may be why. */
function mayHide(earlier: Run, run: Run): boolean {
  return seesLess(earlier, run) && hasAnyCountFallen(earlier, run);
}

function hasAnyCountFallen(earlier: Run, run: Run): boolean {
  const owners = new Map(Object.entries(run.owners));
  return (
    run.errors < earlier.errors ||
    run.warnings < earlier.warnings ||
    Object.entries(earlier.owners).some(([name, { errors, warnings, failing }]) => {
      const now = owners.get(name);
      return (
        (now?.errors ?? 0) < errors ||
        (now?.warnings ?? 0) < warnings ||
        Object.entries(failing).some(([rule, before]) => (now?.failing[rule] ?? 0) < before)
      );
    })
  );
}

/** Whether `run` may have missed something that `other` saw. A deleted workload was not missed. */
function seesLess(other: Run, run: Run): boolean {
  if (run.problems > other.problems) return true;
  if (run.sight?.isUnknown) return true;
  if (!other.sight || other.sight.isUnknown || !run.sight) return seemsToSeeLess(other, run);
  const [before, now] = [other.sight, run.sight];
  const [repositories, gaps] = [new Set(now.repositories), new Set(before.gaps)];
  return (
    now.options !== before.options ||
    hasOtherOptions(before, now) ||
    // The values of `--set` are not stored. If a chart is as it was, only they can have changed.
    Object.entries(now.setCharts ?? {}).some(
      ([digest, faults]) => faults < (before.setCharts?.[digest] ?? 0),
    ) ||
    !before.paths.every((path) => now.paths.some((each) => covers(each, path))) ||
    // What is missing from a pipe may only have been left out of it.
    (now.paths.includes('-') && run.workloads < other.workloads) ||
    // A repository is named after its checkout, and two checkouts of it may have different names.
    (!(before.isAtHome && now.isAtHome) &&
      before.repositories.some((each) => !repositories.has(each))) ||
    now.gaps.some((each) => !gaps.has(each)) ||
    hasLostInput(other, before, now)
  );
}

/** A repository that has joined the fleet takes nothing out of sight. */
function hasOtherOptions(before: Sight, now: Sight): boolean {
  const options = new Map(Object.entries(now.optionsByRepository ?? {}));
  return Object.entries(before.optionsByRepository ?? {}).some(
    ([repository, digest]) => options.get(repository) !== digest,
  );
}

function covers(folder: string, path: string): boolean {
  return holdsPath(folder, path) && (folder !== '.' || (path !== '-' && !path.startsWith('..')));
}

/** A new workload that lacks an input is no loss. One that had the input and lacks it now is. */
function hasLostInput({ workloads, rules }: Run, before: Sight, now: Sight): boolean {
  const failing = sum(Object.values(rules).map((each) => each.failing));
  return Object.entries(now.inputs).some(([input, counts]) => {
    const was = before.inputs[input] ?? { lacking: 0, seen: workloads, failing };
    return counts.lacking > was.lacking && (counts.seen < was.seen || counts.failing < was.failing);
  });
}

/** Older lines do not say what they saw, so their counts must tell. */
function seemsToSeeLess(other: Run, run: Run): boolean {
  if (run.sight?.isNarrowed) return true;
  const isWhole = run.sight?.paths.includes('.') === true && run.sight.gaps.length === 0;
  if (run.workloads < other.workloads && !isWhole) return true;
  return Object.entries(other.rules).some(([rule, { failing, unseen }]) => {
    const now = run.rules[rule];
    return now ? now.failing < failing && now.unseen > unseen : failing > 0 && !isWhole;
  });
}
