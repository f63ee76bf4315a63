import { groupBy, unique } from '../base/collections.ts';
import { InputError } from '../base/problem.ts';
import { list } from '../base/words.ts';
import type { Unit } from '../inventory/unit.ts';
import { mayBeWorkload } from '../kube/kinds/naming.ts';
import { makesPods } from '../kube/kinds/registry.ts';
import { rivalsAmong } from '../sources/files/rivals.ts';

/**
 * Merges units into one cluster, in which manifests override live objects. Units that hold the same
 * objects, as overlays of one app do, or that are deployed to different environments, are refused
 * unless `workload` tells which is meant.
 * @throws InputError
 */
export function mergeIntoCluster(
  all: readonly Unit[],
  workload: string | undefined,
): { unit: Unit; leftOut: Unit[] } {
  const isUnwanted = ({ objects }: Unit) =>
    workload !== undefined && !objects.some((object) => mayBeWorkload(object, workload));
  const running = environmentsRunningPods(all);
  const wanted = environmentsRunningPods(all.filter((unit) => !isUnwanted(unit)));
  if (wanted.length > 1)
    throw new InputError(
      `The environments ${list(wanted, 20)} are not one cluster. Choose one with --environment.`,
    );
  const others = new Set<string | undefined>(running.filter((name) => !wanted.includes(name)));
  const here = all.filter((unit) => wanted.length === 0 || !others.has(deployedTo(unit)));
  const unwanted = new Set(clashingAmong(here).filter(isUnwanted));
  const kept = here.filter((unit) => !unwanted.has(unit));
  const isKept = new Set(kept);
  const leftOut = all.filter((unit) => !isKept.has(unit));
  const clashing = clashingAmong(kept).map(({ name }) => name);
  if (clashing.length > 0)
    throw new InputError(
      `${list(clashing)} hold the same objects, so they cannot be in one cluster. Give the path of one, or its --environment.`,
    );
  // Live units go first, because the later of two objects with one name wins.
  const ordered = kept.toSorted((a, b) => Number(isLive(b)) - Number(isLive(a)));
  const name = list(ordered.map((each) => each.name));
  const objects = ordered.flatMap((each) => each.objects);
  const notFollowed = ordered.flatMap((each) => each.notFollowed ?? []);
  const followed = new Set(ordered.flatMap((each) => [...(each.followed ?? [])]));
  return { unit: { name, objects, notFollowed, followed }, leftOut };
}

/** Returns the environment of a unit that something deploys, where it is more than a guess from a name. */
function deployedTo({ environment, standsAlone }: Unit): string | undefined {
  return standsAlone ? undefined : environment;
}

function environmentsRunningPods(units: readonly Unit[]): string[] {
  return unique(
    units
      .filter(({ objects }) => objects.some(makesPods))
      .flatMap((unit) => deployedTo(unit) ?? []),
  );
}

function isLive({ objects }: Unit): boolean {
  return objects.some((object) => object.isLive);
}

/** Returns the units that differ from another over one object, where both are live or neither is. */
function clashingAmong(units: readonly Unit[]): Unit[] {
  if (units.length < 2) return [];
  const sides = [...groupBy(units, isLive).values()];
  const clashing = new Set(sides.flatMap((side) => [...rivalsAmong(side).keys()]));
  return units.filter((unit) => clashing.has(unit));
}
