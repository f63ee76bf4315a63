import { compareText, unique } from '../base/collections.ts';
import { InputError, type Problem, refuseEmpty } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import { list } from '../base/words.ts';
import { Inventory } from '../inventory/inventory.ts';
import type { NodeSet } from '../inventory/node-set.ts';
import type { Provider } from '../kube/nodes/node-pool.ts';
import { mergeIntoCluster } from '../workspace/one-cluster.ts';
import { configOf, type InputOptions, settingsFor } from '../workspace/options.ts';
import { loadWorkspace, type Workspace } from '../workspace/workspace.ts';
import { arbitraryNodeSet } from '../world/scene/arbitrary-nodes.ts';
import { sceneOf } from '../world/scene/build.ts';
import { showsPlacement } from '../world/shows-placement.ts';
import { simulateDeploy } from './deploy.ts';
import { simulateDrain } from './drain.ts';
import { withIdleRuns } from './idle-runs.ts';
import { simulateOutage } from './outage.ts';
import { simulateRestart } from './restart.ts';
import type { OperationResult, SimulationResult } from './result.ts';
import { findWorkload } from './select-workload.ts';
import { simulateUpgrade } from './upgrade.ts';
import { inAllTrials } from './wording.ts';

export interface SimulateOptions extends InputOptions {
  readonly operation: SimulationResult['operation'];
  /** For a drain, restart or outage: nodes by name. With no choice, a restart is of all nodes, and an outage of each zone in turn. */
  readonly node?: string | readonly string[];
  /** Selects nodes by label, as kubectl does. */
  readonly selector?: string;
  readonly zone?: string;
  /** For an outage: only spot and preemptible nodes. */
  readonly spot?: boolean;
  /** For an outage: the lost Node objects are deleted, as a cloud does once their machines are gone. */
  readonly deleteNodes?: boolean;
  /** For a deploy: KIND/NAME. It can be left out if there is only one. */
  readonly workload?: string;
  /** For a deploy: another size to try. */
  readonly replicas?: number;
  /** For a deploy: a CPU utilisation, in percent of the request, at which to show what the autoscaler does. */
  readonly cpu?: number;
  /** For a restart: the kubelets admit their pods while `beta.kubernetes.io/os` and `/arch` are missing. */
  readonly withoutBetaLabels?: boolean;
  /** For an upgrade. Default: the one that the nodes' labels show, else "eks". */
  readonly provider?: Provider;
  /** For an upgrade. Default: every pool. */
  readonly pool?: string;
}

/**
 * Rehearses a drain, deploy, restart, upgrade or outage on a model of Kubernetes. It changes nothing.
 *
 * @throws InputError
 * @example
 * const { outcome, blocked } = await simulate({ operation: 'drain', paths: ['cluster.json'], node: 'node-3' });
 */
export async function simulate(options: SimulateOptions): Promise<SimulationResult> {
  const { node, selector, zone, workload, pool } = options;
  refuseEmpty({
    '--node': node,
    '--selector': selector,
    '--zone': zone,
    '--workload': workload,
    '--pool': pool,
  });
  const config = configOf({ ...options, advice: false }, await settingsFor(options));
  const workspace = await loadWorkspace({
    ...config,
    cluster: config.cluster && { ...config.cluster, withConfigMaps: false },
  });
  const { units, unseen, problems } = workspace;
  const { unit, leftOut } = mergeIntoCluster(units, options.workload);
  const inventory = new Inventory(unit, workspace.nodeSetFor(unit), workspace.kubeVersion);
  if (inventory.workloads.length === 0)
    throw nothingToSimulate(problems, [...unseen, ...inventory.unseen]);
  try {
    const result = runOperation(inventory, workspace, options);
    const others = leftOut.map(
      ({ name }) => new Unseen('left-out', 'Variants of one another that lack the workload', name),
    );
    return {
      version: 1,
      operation: options.operation,
      ...withTrialCaveat(withBudgetCaveat(result, inventory, options)),
      unseen: entriesOf([...unseen, ...inventory.unseen, ...others]),
      problems,
    };
  } catch (error) {
    // What is missing may well be in the input that could not be read.
    const [problem] = problems;
    if (!(error instanceof InputError) || !problem) throw error;
    throw new InputError(`${problem.message} Without it: ${error.message}`, problem.location);
  }
}

function withTrialCaveat(result: OperationResult): OperationResult {
  const { certain, likely, summary, trials } = result;
  if (certain || !likely) return result;
  return { ...result, summary: `${summary} That held ${inAllTrials(trials)}, and is not proved.` };
}

/** Marks a drain or upgrade that completes as uncertain if the budgets could not be listed. */
function withBudgetCaveat(
  result: OperationResult,
  inventory: Inventory,
  { operation }: SimulateOptions,
): OperationResult {
  const evicts = operation === 'drain' || operation === 'upgrade';
  const lacksBudgets = inventory.unlistedResources.includes('poddisruptionbudgets');
  if (!evicts || !lacksBudgets || result.outcome === 'blocked') return result;
  const summary = `${result.summary} The budgets could not be read, and one may block it.`;
  return { ...result, certain: false, likely: false, summary };
}

function nothingToSimulate([problem]: readonly Problem[], unseen: readonly Unseen[]): InputError {
  if (problem) return new InputError(problem.message, problem.location);
  const subjects = unique(unseen.map(({ subject }) => subject));
  const leftOut = subjects.length > 0 ? ` Not looked into: ${list(subjects)}.` : '';
  return new InputError(
    `No workloads were found, so there is nothing to simulate.${leftOut} Give manifests, a snapshot or --cluster.`,
  );
}

function runOperation(
  inventory: Inventory,
  { kubeVersion, targetVersion, isVersionAssumed }: Workspace,
  options: SimulateOptions,
): OperationResult {
  const { operation, node = [] } = options;
  if (operation === 'deploy') {
    const workload = findWorkload(inventory.workloads, options.workload, options.namespace);
    const nodeSet =
      knownNodeSet(inventory) ?? arbitraryNodeSet(inventory, workload, options.replicas);
    return simulateDeploy(sceneOf(inventory, nodeSet), workload, options);
  }
  const scene = sceneOf(inventory, knownNodeSet(inventory) ?? nodeSetOfPods(inventory));
  const choice = { ...options, nodes: [node].flat() };
  if (operation === 'drain') return withIdleRuns(simulateDrain(scene, choice), inventory);
  if (operation === 'outage') return simulateOutage(scene, choice);
  if (operation === 'restart') return simulateRestart(scene, choice);
  const versions = { kubeVersion, targetVersion, isVersionAssumed };
  return withIdleRuns(simulateUpgrade(scene, { ...options, ...versions }), inventory);
}

/** Ignores nodes that are only described if the input has pods on real nodes. */
function knownNodeSet(inventory: Inventory): NodeSet | undefined {
  const { nodeSet } = inventory;
  return nodeSet?.isReal || !showsPlacement(inventory) ? nodeSet : undefined;
}

function nodeSetOfPods(inventory: Inventory): NodeSet {
  if (showsPlacement(inventory)) return arbitraryNodeSet(inventory);
  throw new InputError(
    'No nodes are known. Give --cluster, a snapshot, --nodes FILE, or pools in seatrial.yaml.',
  );
}

/** Sorts by file and drops repeats, since renders finish in any order and may share a part. */
function entriesOf(unseen: readonly Unseen[]): SimulationResult['unseen'] {
  const entries = unseen.map(({ reason, subject, location }) => ({
    reason,
    subject,
    ...(location && { location }),
  }));
  return [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()].toSorted(
    (a, b) => compareText(a.location?.file ?? '', b.location?.file ?? ''),
  );
}
