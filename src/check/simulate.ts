import type { Fleet } from '../inventory/fleet.ts';
import { Inventory } from '../inventory/inventory.ts';
import type { Unit } from '../inventory/unit.ts';
import type { Provider } from '../kube/node-pool.ts';
import { identityOf } from '../kube/object.ts';
import { simulateDeploy } from '../simulate/deploy.ts';
import { type Outcome, simulateDrain } from '../simulate/drain.ts';
import { simulateRestart } from '../simulate/restart.ts';
import type { SimulationResult } from '../simulate/result.ts';
import { arbitraryFleet } from '../simulate/scene/arbitrary-fleet.ts';
import { sceneOf } from '../simulate/scene/build.ts';
import { findWorkload, mayBeWorkload } from '../simulate/select-workload.ts';
import { simulateUpgrade } from '../simulate/upgrade.ts';
import { groupBy, unique } from '../source/collections.ts';
import { InputError } from '../source/problem.ts';
import { list } from '../source/words.ts';
import { gather, type Gathered } from './gather.ts';
import { type InputOptions, planOf, settingsFor } from './options.ts';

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
  const { operation, node = [], selector, zone } = options;
  if (operation === 'drain' && [node, selector ?? [], zone ?? []].flat().length === 0)
    throw new InputError('Say which nodes to drain, with --node, --selector or --zone.');
  const plan = planOf({ ...options, advice: false }, await settingsFor(options));
  const gathered = await gather({
    ...plan,
    cluster: plan.cluster && { ...plan.cluster, withSettings: false },
  });
  try {
    const { assumptions, ...outcome } = rehearse(gathered, options);
    const unseen = [...groupBy(gathered.gaps, ({ reason }) => reason)].map(
      ([reason, alike]) =>
        `Not seen: ${reason}: ${list(unique(alike.map(({ subject }) => subject)))}.`,
    );
    return {
      version: 1,
      operation,
      ...outcome,
      assumptions: [...assumptions, ...unseen],
      problems: gathered.problems,
    };
  } catch (error) {
    // What is missing is most likely in the input that could not be read.
    const [problem] = gathered.problems;
    throw error instanceof InputError && problem
      ? new InputError(problem.message, problem.location)
      : error;
  }
}

function rehearse(gathered: Gathered, options: SimulateOptions): Outcome {
  const { operation, node = [], workload: wanted, namespace } = options;
  const unit = oneCluster(gathered.units, wanted);
  const known = gathered.units
    .filter(({ name }) => unit.names.includes(name))
    .map((each) => gathered.fleetFor(each))
    .find(Boolean);
  const inventory = new Inventory(unit, known);
  if (inventory.workloads.length === 0)
    throw new InputError(
      'No workloads were found, so there is nothing to simulate. Give manifests, a snapshot or --cluster.',
    );
  const choice = { ...options, nodes: [node].flat() };
  if (operation === 'deploy') {
    const workload = findWorkload(inventory.workloads, wanted, namespace);
    return simulateDeploy(
      sceneOf(inventory, known ?? arbitraryFleet(inventory, workload, options.replicas)),
      workload,
      options,
    );
  }
  const scene = sceneOf(inventory, known ?? fleetOfPods(inventory));
  if (operation === 'drain') return simulateDrain(scene, choice);
  if (operation === 'restart') return simulateRestart(scene, choice);
  return simulateUpgrade(scene, { ...options, targetVersion: gathered.targetVersion });
}

function fleetOfPods(inventory: Inventory): Fleet {
  if (inventory.ofType('Pod').some(({ field }) => field.get('spec', 'nodeName').isSet))
    return arbitraryFleet(inventory);
  throw new InputError(
    'No nodes are known. Give --cluster, a snapshot, --nodes FILE, or pools in seatrial.yaml.',
  );
}

/** Charts and folders that go side by side make one cluster, and manifests overrule what is live. Overlays of one app do not. */
function oneCluster(
  all: readonly Unit[],
  workload: string | undefined,
): Unit & { names: string[] } {
  const isLive = ({ objects }: Unit) => objects.some((object) => object.isLive);
  const identities = (unit: Unit) =>
    unit.objects
      .filter(({ kind }) => kind !== 'Namespace')
      .flatMap((object) => identityOf(object) ?? []);
  const clashOf = (units: readonly Unit[]) => {
    const owners = new Map<string, Unit>();
    for (const unit of units.length > 1 ? units : []) {
      for (const key of identities(unit).map((identity) => `${isLive(unit)} ${identity}`)) {
        const other = owners.get(key);
        if (other && other !== unit) return [other, unit];
        owners.set(key, unit);
      }
    }
    return undefined;
  };
  const holders = all.filter(
    (unit) =>
      isLive(unit) ||
      unit.objects.some((object) => workload !== undefined && mayBeWorkload(object, workload)),
  );
  const units = clashOf(all) && holders.length > 0 ? holders : all;
  const clash = clashOf(units);
  if (clash)
    throw new InputError(
      `${list(clash.map(({ name }) => name))} hold the same objects, so they cannot be in one cluster. Give the path of one.`,
    );
  const ordered = units.toSorted((a, b) => Number(isLive(b)) - Number(isLive(a)));
  const names = ordered.map(({ name }) => name);
  return {
    name: list(names),
    names,
    type: 'files',
    objects: ordered.flatMap(({ objects }) => objects),
  };
}
