import { resolve } from 'node:path';
import { describesNodes, type Fleet, fleetOf } from '../inventory/fleet.ts';
import { clusterVersionIn, gapsOfSnapshot, headerAmong } from '../inventory/snapshot.ts';
import type { Unit } from '../inventory/unit.ts';
import type { KubeObject } from '../kube/object.ts';
import { poolsIn } from '../kube/pool-objects.ts';
import type { KubeVersion } from '../kube/version.ts';
import { load, type Loaded } from '../load/load.ts';
import { nameFrom } from '../load/paths.ts';
import { InputError } from '../source/problem.ts';
import { type Plan, versionsOf } from './options.ts';

/** All that a run has to look at. */
export interface Gathered extends Loaded {
  readonly kubeVersion: KubeVersion;
  readonly targetVersion: KubeVersion;
  fleetFor(unit: Unit): Fleet | undefined;
}

/**
 * Reads the cluster, the nodes and the paths, in that order, since charts are rendered for the cluster's version.
 * @throws InputError
 */
export async function gather(plan: Plan): Promise<Gathered> {
  const cluster = plan.cluster && [
    await (await import('../load/cluster/unit.ts')).loadCluster(plan.cluster),
  ];
  const nodes = await loadNodes(plan);
  const given = [...(cluster ?? []), ...nodes.units].flatMap(({ objects }) => objects);
  const options = {
    ...plan.load,
    kubeVersion: versionsOf(plan.versions, clusterVersionIn(given)).kubeVersion,
  };
  const current = await load(plan.paths, options);
  const loaded =
    plan.against === undefined
      ? current
      : await (
          await import('../load/against.ts')
        ).withPrevious(current, plan.paths, plan.against, options);

  const units = [...(cluster ?? []), ...loaded.units];
  const headers = units.flatMap(({ objects }) => headerAmong(objects) ?? []);
  const withNodes = units.filter(({ objects }) => objects.some(describesNodes));
  const shown =
    withNodes.length > 0
      ? withNodes.map(({ objects }) => clusterVersionIn(objects))
      : headers.map(({ kubeVersion }) => kubeVersion);
  return {
    units,
    problems: [...nodes.problems, ...loaded.problems],
    gaps: [...loaded.gaps, ...headers.flatMap(gapsOfSnapshot)],
    ...versionsOf(
      plan.versions,
      clusterVersionIn(given) ?? (new Set(shown).size === 1 ? shown[0] : undefined),
    ),
    fleetFor: fleetFinder(given, withNodes, plan),
  };
}

async function loadNodes({ nodes, load: options }: Plan): Promise<Loaded> {
  const none = { values: [], set: [], releaseName: undefined, namespace: undefined };
  const loaded = await load(nodes, { ...options, release: none, charts: [], secondRelease: false });
  if (
    nodes.length === 0 ||
    loaded.problems.length > 0 ||
    loaded.units.some(({ objects }) => objects.some(describesNodes))
  )
    return loaded;
  throw new InputError(
    '--nodes wants Node objects, kOps InstanceGroups, an eksctl ClusterConfig or Karpenter NodePools, and there are none here.',
    { file: nodes.join(', ') },
  );
}

/**
 * A unit has its own nodes, and those that were given. With neither, it borrows those of the others,
 * unless they describe the same pool or node twice, and so are different clusters.
 */
function fleetFinder(
  given: readonly KubeObject[],
  withNodes: readonly Unit[],
  { settings, paths, load: { cwd } }: Plan,
) {
  const hasGiven = given.some(describesNodes);
  const named = new Set(paths.map((path) => nameFrom(cwd, resolve(cwd, path))));
  const lenders = hasGiven || !goTogether(withNodes) ? [] : withNodes;
  const lent = lenders.flatMap(({ objects }) => objects);
  let shared: { fleet: Fleet | undefined } | undefined;

  function sharedFleet(): Fleet | undefined {
    const fleet = fleetOf(lenders.length > 0 ? lent : given, settings.pools, hasGiven);
    // Found somewhere in the repository, they may be an example, or another cluster's.
    const isStray = lenders.some(({ name }) => !named.has(name));
    return fleet && isStray ? { ...fleet, isWhole: false } : fleet;
  }

  function ownFleet({ objects }: Unit): Fleet | undefined {
    const fleet = fleetOf([...objects, ...given], settings.pools, hasGiven);
    // The pools of one cluster can be spread over several files that were named one by one.
    const own = new Set(namesDescribedIn(objects));
    const lacksSome =
      fleet?.isReal === false && namesDescribedIn(lent).some((name) => !own.has(name));
    return lacksSome ? { ...fleet, isWhole: false } : fleet;
  }

  return (unit: Unit) =>
    unit.type !== 'cluster' && unit.objects.some(describesNodes)
      ? ownFleet(unit)
      : (shared ??= { fleet: sharedFleet() }).fleet;
}

function goTogether(units: readonly Unit[]): boolean {
  if (units.length < 2) return true;
  const objects = units.flatMap((unit) => unit.objects);
  // Real nodes come all in one file, and each ClusterConfig is a cluster.
  if (objects.some(({ kind }) => kind === 'Node' || kind === 'ClusterConfig')) return false;
  const names = namesDescribedIn(objects);
  return new Set(names).size === names.length;
}

function namesDescribedIn(objects: readonly KubeObject[]): string[] {
  return objects.flatMap(poolsIn).map(({ name }) => name);
}
