import { resolve } from 'node:path';
import { nameFrom } from '../base/paths.ts';
import { InputError } from '../base/problem.ts';
import { describesNodes, type NodeSet, nodeSetOf } from '../inventory/node-set.ts';
import { clusterVersionIn, headerAmong, unseenInSnapshot } from '../inventory/snapshot.ts';
import type { Unit } from '../inventory/unit.ts';
import { poolsIn } from '../kube/nodes/pool-objects.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { LoadOptions } from '../sources/context.ts';
import { type LoadedUnits, loadUnits } from './load.ts';
import { type RunConfig, versionsOf } from './options.ts';

/** All that a run has to look at. */
export interface Workspace extends LoadedUnits {
  readonly kubeVersion: KubeVersion;
  readonly targetVersion: KubeVersion;
  nodeSetFor(unit: Unit): NodeSet | undefined;
}

/**
 * Reads the cluster, the nodes and the paths, in that order, since charts are rendered for the cluster's version.
 * @throws InputError
 */
export async function loadWorkspace(plan: RunConfig): Promise<Workspace> {
  const cluster = await loadClusterUnits(plan);
  const nodes = await loadNodes(plan);
  const given = [...cluster, ...nodes.units].flatMap(({ objects }) => objects);
  const options = {
    ...plan.load,
    kubeVersion: versionsOf(plan.versions, clusterVersionIn(given)).kubeVersion,
  };
  const current = await loadUnits(plan.paths, options);
  const loaded =
    plan.against === undefined
      ? current
      : await (
          await import('./against.ts')
        ).withPrevious(current, plan.paths, plan.against, options);

  const units = [...cluster, ...loaded.units];
  const headers = units.flatMap(({ objects }) => headerAmong(objects) ?? []);
  const withNodes = units.filter(({ objects }) => objects.some(describesNodes));
  const shown =
    withNodes.length > 0
      ? withNodes.map(({ objects }) => clusterVersionIn(objects))
      : headers.map(({ kubeVersion }) => kubeVersion);
  return {
    units,
    problems: [...nodes.problems, ...loaded.problems],
    unseen: [...loaded.unseen, ...headers.flatMap(unseenInSnapshot)],
    ...versionsOf(
      plan.versions,
      clusterVersionIn(given) ?? (new Set(shown).size === 1 ? shown[0] : undefined),
    ),
    nodeSetFor: nodeSetFinder(given, withNodes, cluster, plan),
  };
}

/** Values and releases are for the paths alone, and not for the cluster or the nodes. */
function withoutCharts(options: LoadOptions): LoadOptions {
  const release = { values: [], set: [], releaseName: undefined, namespace: undefined };
  return { ...options, release, charts: [], secondRelease: false, renders: undefined };
}

async function loadClusterUnits({ cluster, load: options }: RunConfig): Promise<readonly Unit[]> {
  const {
    units,
    problems: [problem],
  } = await loadUnits([], { ...withoutCharts(options), cluster });
  // A report without the cluster that was asked for would mislead.
  if (problem) throw new InputError(problem.message, problem.location);
  return units;
}

async function loadNodes({ nodes, load: options }: RunConfig): Promise<LoadedUnits> {
  const loaded = await loadUnits(nodes, withoutCharts(options));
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
function nodeSetFinder(
  given: readonly KubeObject[],
  withNodes: readonly Unit[],
  cluster: readonly Unit[],
  { settings, paths, load: { cwd } }: RunConfig,
) {
  const hasGiven = given.some(describesNodes);
  const named = new Set(paths.map((path) => nameFrom(cwd, resolve(cwd, path))));
  const lenders = hasGiven || !goTogether(withNodes) ? [] : withNodes;
  const lent = lenders.flatMap(({ objects }) => objects);
  let shared: { nodeSet: NodeSet | undefined } | undefined;

  function sharedNodeSet(): NodeSet | undefined {
    const nodeSet = nodeSetOf(lenders.length > 0 ? lent : given, settings.pools, hasGiven);
    // Found somewhere in the repository, they may be an example, or another cluster's.
    const isStray = lenders.some(({ name }) => !named.has(name));
    return nodeSet && isStray ? { ...nodeSet, isWhole: false } : nodeSet;
  }

  function ownNodeSet({ objects }: Unit): NodeSet | undefined {
    const nodeSet = nodeSetOf([...objects, ...given], settings.pools, hasGiven);
    // The pools of one cluster can be spread over several files that were named one by one.
    const own = new Set(namesDescribedIn(objects));
    const lacksSome =
      nodeSet?.isReal === false && namesDescribedIn(lent).some((name) => !own.has(name));
    return lacksSome ? { ...nodeSet, isWhole: false } : nodeSet;
  }

  return (unit: Unit) =>
    !cluster.includes(unit) && unit.objects.some(describesNodes)
      ? ownNodeSet(unit)
      : (shared ??= { nodeSet: sharedNodeSet() }).nodeSet;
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
