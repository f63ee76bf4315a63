import { resolve } from 'node:path';
import { sum } from '../base/collections.ts';
import { nameFrom } from '../base/paths.ts';
import { InputError } from '../base/problem.ts';
import { describesNodes, type NodeSet, nodeSetOf } from '../inventory/node-set.ts';
import { clusterVersionIn, findSnapshotHeader, unseenInSnapshot } from '../inventory/snapshot.ts';
import type { Unit } from '../inventory/unit.ts';
import { poolsAmong } from '../kube/nodes/pool-objects.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { LoadOptions } from '../sources/context.ts';
import { unitsIn } from './environment-option.ts';
import { joinEnvironments } from './environments.ts';
import { type LoadedUnits, loadUnits } from './load.ts';
import { type RunConfig, versionsOf } from './options.ts';

/** Every unit of a run, with the nodes and the Kubernetes versions. */
export interface Workspace extends LoadedUnits {
  readonly kubeVersion: KubeVersion;
  readonly targetVersion: KubeVersion;
  /** Whether neither the user nor a cluster gave a version, so that both are the newest known. */
  readonly isVersionAssumed: boolean;
  /** How much of the input belongs to other environments than the one that the run is narrowed to. */
  readonly leftOut?: { readonly objects: number; readonly releases: number };
  nodeSetFor(unit: Unit): NodeSet | undefined;
}

/** What is known before the paths are loaded. */
export interface Groundwork {
  readonly options: LoadOptions;
  workspaceOf(loaded: LoadedUnits): Workspace;
}

/** @throws InputError */
export async function loadWorkspace(config: RunConfig): Promise<Workspace> {
  const { paths, environment } = config;
  const groundwork = await layGroundwork(config);
  const loaded = await loadUnits(paths, groundwork.options);
  const units = environment === undefined ? loaded.units : unitsIn(loaded, environment);
  const kept = new Set(units);
  const others = loaded.units.filter((unit) => !kept.has(unit));
  const otherNames = new Set(others.map(({ name }) => name));
  const unseen = loaded.unseen.filter(({ subject }) => !otherNames.has(subject));
  const leftOut = {
    objects: sum(others.map(({ objects }) => objects.length)),
    releases: loaded.skippedEnvironments?.length ?? 0,
  };
  return { ...groundwork.workspaceOf({ ...loaded, units, unseen }), leftOut };
}

/**
 * Reads the cluster and the nodes before the paths, since charts are rendered for the cluster's
 * version.
 * @throws InputError
 */
export async function layGroundwork(config: RunConfig): Promise<Groundwork> {
  const cluster = await loadClusterUnits(config);
  const nodes = await loadNodes(config);
  const given = [...cluster, ...nodes.units].flatMap(({ objects }) => objects);
  const options = {
    ...config.load,
    environment: config.environment,
    kubeVersion: versionsOf(config.versions, clusterVersionIn(given)).kubeVersion,
  };
  return {
    options,
    workspaceOf: (loaded) => workspaceOf(loaded, { cluster, nodes, given }, config),
  };
}

function workspaceOf(
  loaded: LoadedUnits,
  {
    cluster,
    nodes,
    given,
  }: { cluster: readonly Unit[]; nodes: LoadedUnits; given: readonly KubeObject[] },
  config: RunConfig,
): Workspace {
  const units = [...cluster, ...joinEnvironments(loaded.units)];
  const headers = units.flatMap(({ objects }) => findSnapshotHeader(objects) ?? []);
  const withNodes = units.filter(({ objects }) => objects.some(describesNodes));
  const unitVersions =
    withNodes.length > 0
      ? withNodes.map(({ objects }) => clusterVersionIn(objects))
      : headers.map(({ kubeVersion }) => kubeVersion);
  const clusterVersion =
    clusterVersionIn(given) ?? (new Set(unitVersions).size === 1 ? unitVersions[0] : undefined);
  return {
    units,
    failedRenders: loaded.failedRenders,
    problems: [...nodes.problems, ...loaded.problems],
    unseen: [
      ...nodes.unseen.filter(({ code }) => code === 'guessed'),
      ...loaded.unseen,
      ...headers.flatMap(unseenInSnapshot),
    ],
    ...versionsOf(config.versions, clusterVersion),
    isVersionAssumed:
      (config.versions.inUse ?? config.versions.target ?? clusterVersion) === undefined,
    nodeSetFor: nodeSetFinder(given, withNodes, cluster, config),
  };
}

/** Drops the Helm options, which apply to the paths and not to the cluster or the nodes. */
function withoutCharts(options: LoadOptions): LoadOptions {
  const release = { values: [], set: [], releaseName: undefined, namespace: undefined };
  return { ...options, release, charts: [], secondRelease: false, renders: undefined };
}

async function loadClusterUnits({ cluster, load: options }: RunConfig): Promise<readonly Unit[]> {
  const { units, problems } = await loadUnits([], { ...withoutCharts(options), cluster });
  const [problem] = problems;
  // A report without the cluster that was asked for would mislead.
  if (problem) throw new InputError(problem.message, problem.location);
  return units;
}

async function loadNodes({ nodes, load: options }: RunConfig): Promise<LoadedUnits> {
  const loaded = await loadUnits(nodes, withoutCharts(options));
  const hasNodes = loaded.units.some(({ objects }) => objects.some(describesNodes));
  if (nodes.length === 0 || loaded.problems.length > 0 || hasNodes) return loaded;
  throw new InputError(
    '--nodes wants Node objects, kOps InstanceGroups, an eksctl ClusterConfig, Karpenter NodePools or node pools in the output of `terraform show -json`, and there are none here.',
    { file: nodes.join(', ') },
  );
}

/**
 * A unit runs on its own nodes and on those that were given. With neither, it uses those of the other
 * units, unless they describe a node pool or node twice, and so are different clusters.
 */
function nodeSetFinder(
  given: readonly KubeObject[],
  withNodes: readonly Unit[],
  cluster: readonly Unit[],
  { settings, paths, load: { cwd } }: RunConfig,
) {
  const hasGiven = given.some(describesNodes);
  const named = new Set(paths.map((path) => nameFrom(cwd, resolve(cwd, path))));
  const nodeUnits = hasGiven || !describeOneCluster(withNodes) ? [] : withNodes;
  const nodeObjects = nodeUnits.flatMap(({ objects }) => objects);
  let shared: { nodeSet: NodeSet | undefined } | undefined;

  function sharedNodeSet(): NodeSet | undefined {
    const nodeSet = nodeSetOf(nodeUnits.length > 0 ? nodeObjects : given, settings.pools, hasGiven);
    // Nodes in a file that the user did not name may be an example, or another cluster's.
    const isUnnamed = nodeUnits.some(({ name }) => !named.has(name));
    return nodeSet && isUnnamed ? { ...nodeSet, isComplete: false } : nodeSet;
  }

  function ownNodeSet({ objects }: Unit): NodeSet | undefined {
    const nodeSet = nodeSetOf([...objects, ...given], settings.pools, hasGiven);
    // The node pools of one cluster can be spread over several files that were named one by one.
    const own = new Set(nodePoolNamesIn(objects));
    const lacksSome =
      nodeSet?.isReal === false && nodePoolNamesIn(nodeObjects).some((name) => !own.has(name));
    return lacksSome ? { ...nodeSet, isComplete: false } : nodeSet;
  }

  return (unit: Unit) =>
    !cluster.includes(unit) && unit.objects.some(describesNodes)
      ? ownNodeSet(unit)
      : (shared ??= { nodeSet: sharedNodeSet() }).nodeSet;
}

function describeOneCluster(units: readonly Unit[]): boolean {
  if (units.length < 2) return true;
  const objects = units.flatMap((unit) => unit.objects);
  // Real nodes come all in one file, and each ClusterConfig is a cluster.
  if (objects.some(({ kind }) => kind === 'Node' || kind === 'ClusterConfig')) return false;
  const names = nodePoolNamesIn(objects);
  return new Set(names).size === names.length;
}

function nodePoolNamesIn(objects: readonly KubeObject[]): string[] {
  return poolsAmong(objects).map(({ name }) => name);
}
