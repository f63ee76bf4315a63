import type { Fleet, NodePool } from '../inventory/fleet.ts';
import { isRemoved, lifeOf } from '../kube/api-versions.ts';
import { POOL_LABELS, type Provider } from '../kube/node-pool.ts';
import { formatKubeVersion, type KubeVersion } from '../kube/version.ts';
import { sum, unique } from '../source/collections.ts';
import { InputError } from '../source/problem.ts';
import { count, didYouMean, list } from '../source/words.ts';
import { referenceTo } from './aftermath.ts';
import { mergeBlockers } from './blockers.ts';
import type { Outcome } from './drain.ts';
import { type Procedure, PROCEDURES } from './providers.ts';
import type { Trouble } from './result.ts';
import { type Roll, rollPool } from './roll-pool.ts';
import type { Scene } from './scene/scene.ts';
import { type Blocker, type Findings, rehearse } from './trials.ts';
import { butFor, formatDuration, titlesOf } from './wording.ts';
import type { World } from './world/world.ts';

export interface UpgradeChoice {
  /** By default, the one that the nodes' labels show, or else EKS. */
  readonly provider?: Provider | undefined;
  /** By default, every pool, one after another. */
  readonly pool?: string | undefined;
  readonly targetVersion: KubeVersion;
}

/**
 * Replaces every node, as a provider does in an upgrade.
 * @throws InputError
 */
export function simulateUpgrade(scene: Scene, choice: UpgradeChoice): Outcome {
  const provider = choice.provider ?? providerOf(scene.fleet);
  const procedure = PROCEDURES[provider ?? 'eks'];
  const pools = poolsChosen(scene.fleet, choice.pool);
  const { details: rolls, ...findings } = rehearse(scene, {
    detail: 'nodes',
    perform(world) {
      const details = pools.map((pool) => rollPool(world, pool, procedure, choice.targetVersion));
      world.finish();
      const stuck = details.flatMap(({ timeouts }) => timeouts.flatMap(({ blocked }) => blocked));
      return {
        blocked: mergeBlockers([...unmountable(world, choice.targetVersion), ...stuck]),
        details,
      };
    },
  });

  const slow = rolls.flatMap((roll) => roll.slow);
  const gone = removedApisIn(scene, choice.targetVersion);
  const goesOn = findings.blocked.length > 0 && procedure.failure !== undefined;
  return {
    summary: summaryOf(findings, rolls, procedure),
    ...findings,
    // What forcing the drains would do is not what happens when the upgrade stops.
    downtime: goesOn ? [] : findings.downtime,
    risks: [...findings.risks, ...gone],
    changes: [
      ...findings.changes,
      ...gone.map(
        ({ workload }) =>
          `${workload}: move it to an API version that ${formatKubeVersion(choice.targetVersion)} serves`,
      ),
    ],
    assumptions: [
      ...findings.assumptions,
      provider
        ? `${procedure.name} rolls with its default settings, one node at a time.`
        : 'The provider is taken to be EKS; --provider names another.',
      ...(goesOn
        ? ['Past the first timeout the roll was continued by force, to find the other blockers.']
        : []),
      ...(slow.length > 0
        ? [
            `At these times, draining ${list(slow)} may pass the limit of ${formatDuration(procedure.drainLimitSeconds)}.`,
          ]
        : []),
    ],
  };
}

function providerOf({ pools }: Fleet): Provider | undefined {
  const labels = pools.flatMap(({ templates }) =>
    templates.flatMap((node) => [...node.labels.keys()]),
  );
  return labels.map((key) => POOL_LABELS.get(key)).find(Boolean);
}

function poolsChosen({ pools }: Fleet, name: string | undefined): readonly NodePool[] {
  const chosen = pools.filter((pool) => (name ?? pool.name) === pool.name);
  if (chosen.length > 0) return chosen;
  const names = pools.map((pool) => pool.name).filter(Boolean);
  throw new InputError(
    `There is no pool ${name}.${didYouMean(name ?? '', names) || ` The pools are ${list(names, 6) || 'not known'}.`}`,
  );
}

function unmountable(world: World, target: KubeVersion): Blocker[] {
  const waiting = [...world.occupancy.hosts.values()].flatMap(({ residents }) =>
    [...residents].filter(({ phase }) => phase === 'Pending'),
  );
  return waiting.flatMap((pod) => {
    const type = world.removedVolumeOf(pod);
    const reference = referenceTo(pod.subject);
    const reason = `its pods cannot start on the new nodes, since ${formatKubeVersion(target)} does not mount ${type} volumes`;
    return type === undefined
      ? []
      : {
          ...reference,
          reason,
          nodes: [pod.node ?? ''],
          help: `${reference.workload}: replace its ${type} volume`,
        };
  });
}

function removedApisIn({ inventory }: Scene, target: KubeVersion): Trouble[] {
  return inventory.objects.flatMap((object) => {
    const life = lifeOf(object);
    const reason = `cannot be applied afterwards: ${formatKubeVersion(target)} does not serve it as ${object.apiVersion}`;
    return life && isRemoved(life, target)
      ? { workload: `${object.kind}/${object.name}`, namespace: object.namespace, reason }
      : [];
  });
}

function summaryOf(
  findings: Findings,
  rolls: readonly Roll[],
  { name, failure, drainLimitSeconds }: Procedure,
): string {
  const { blocked, certain, downtime, seconds } = findings;
  const nodes = count(sum(rolls.map((roll) => roll.nodes)), 'node');
  const timeouts = rolls.flatMap((roll) => roll.timeouts);
  const [first] = timeouts;
  if (blocked.length === 0)
    return `${name} replaces ${nodes} in about ${formatDuration(seconds)}${butFor(findings)}`;
  if (!first)
    return `${name} replaces ${nodes}, and ${titlesOf(blocked)} cannot start on the new ones.`;
  const limit = count(drainLimitSeconds / 60, 'minute');
  const will = certain ? 'will' : 'may';
  if (failure)
    return `The upgrade ${will} end in ${failure} on node ${first.node} after ${limit}, because of ${titlesOf(mergeBlockers(first.blocked))}.`;
  const out = downtime.filter(({ fewestReady }) => fewestReady === 0);
  const outage = out.length > 0 ? `: an outage of ${titlesOf(out)}` : '';
  return `${name} ${will} wait ${limit} on ${count(unique(timeouts.map(({ node }) => node)).length, 'node')}, first on ${first.node}, and then delete the pods of ${titlesOf(blocked)} in spite of their budgets${outage}.`;
}
