import { groupBy, unique } from '../base/collections.ts';
import { InputError, type Problem, refuseEmpty } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import { list } from '../base/words.ts';
import { Inventory } from '../inventory/inventory.ts';
import type { NodeSet } from '../inventory/node-set.ts';
import type { Provider } from '../kube/nodes/node-pool.ts';
import { oneCluster } from '../workspace/one-cluster.ts';
import { configOf, type InputOptions, settingsFor } from '../workspace/options.ts';
import { loadWorkspace, type Workspace } from '../workspace/workspace.ts';
import { arbitraryNodeSet } from '../world/scene/arbitrary-nodes.ts';
import { sceneOf } from '../world/scene/build.ts';
import { showsPlacement } from '../world/shows-placement.ts';
import { simulateDeploy } from './deploy.ts';
import { type Outcome, simulateDrain } from './drain.ts';
import { simulateRestart } from './restart.ts';
import type { SimulationResult } from './result.ts';
import { findWorkload } from './select-workload.ts';
import { simulateUpgrade } from './upgrade.ts';

export interface SimulateOptions extends InputOptions {
  readonly operation: SimulationResult['operation'];
  /** For a drain or restart: nodes by name. A restart with no node, selector or zone is of the whole cluster. */
  readonly node?: string | readonly string[];
  /** Nodes by label, as for kubectl. */
  readonly selector?: string;
  readonly zone?: string;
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
 * Rehearses a drain, deploy, restart or upgrade on a model of Kubernetes. It changes nothing.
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
  const plan = configOf({ ...options, advice: false }, await settingsFor(options));
  const gathered = await loadWorkspace({
    ...plan,
    cluster: plan.cluster && { ...plan.cluster, withSettings: false },
  });
  const { units, unseen, problems } = gathered;
  const { unit, leftOut } = oneCluster(units, options.workload);
  const inventory = new Inventory(unit, gathered.nodeSetFor(unit));
  if (inventory.workloads.length === 0) throw nothingToSimulate(problems);
  try {
    const { assumptions, ...outcome } = doubted(
      perform(inventory, gathered, options),
      inventory,
      options,
    );
    const others = leftOut.map(
      ({ name }) => new Unseen('left-out', 'Variants of one another that lack the workload', name),
    );
    return {
      version: 1,
      operation: options.operation,
      ...outcome,
      assumptions: [...assumptions, ...notSeen([...unseen, ...others])],
      problems,
    };
  } catch (error) {
    // What is missing may well be in the input that could not be read.
    const [problem] = problems;
    if (!(error instanceof InputError) || !problem) throw error;
    throw new InputError(`${problem.message} Without it: ${error.message}`, problem.location);
  }
}

/** With the budgets unread, a drain that nothing held up shows nothing. */
function doubted(outcome: Outcome, inventory: Inventory, { operation }: SimulateOptions): Outcome {
  const evicts = operation === 'drain' || operation === 'upgrade';
  if (
    !evicts ||
    outcome.outcome === 'blocked' ||
    !inventory.unlistedResources.includes('poddisruptionbudgets')
  )
    return outcome;
  const summary = `${outcome.summary} The budgets could not be read, and one may block it.`;
  return { ...outcome, certain: false, summary };
}

function nothingToSimulate([problem]: readonly Problem[]): InputError {
  return problem
    ? new InputError(problem.message, problem.location)
    : new InputError(
        'No workloads were found, so there is nothing to simulate. Give manifests, a snapshot or --cluster.',
      );
}

function perform(
  inventory: Inventory,
  { kubeVersion, targetVersion }: Workspace,
  options: SimulateOptions,
): Outcome {
  const { operation, node = [] } = options;
  if (operation === 'deploy') {
    const workload = findWorkload(inventory.workloads, options.workload, options.namespace);
    const nodeSet =
      knownNodeSet(inventory) ?? arbitraryNodeSet(inventory, workload, options.replicas);
    return simulateDeploy(sceneOf(inventory, nodeSet), workload, options);
  }
  const scene = sceneOf(inventory, knownNodeSet(inventory) ?? nodeSetOfPods(inventory));
  const choice = { ...options, nodes: [node].flat() };
  if (operation === 'drain') return simulateDrain(scene, choice);
  if (operation === 'restart') return simulateRestart(scene, choice);
  return simulateUpgrade(scene, { ...options, kubeVersion, targetVersion });
}

/** Pods that run on real nodes are on none of those that a description implies. */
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

function notSeen(unseen: readonly Unseen[]): string[] {
  return [...groupBy(unseen, ({ reason }) => reason)].map(
    ([reason, alike]) =>
      `Not seen: ${reason}: ${list(unique(alike.map(({ subject }) => subject)))}.`,
  );
}
