import { InputError } from '../base/problem.ts';
import { count, didYouMean } from '../base/words.ts';
import { apiUsesIn, releasesStoring } from '../inventory/api-uses.ts';
import { isKarpenterPool } from '../inventory/karpenter-pools.ts';
import type { NodePool, NodeSet } from '../inventory/node-set.ts';
import { DEPRECATED_NODE_KEYS } from '../kube/nodes/node-labels.ts';
import { POOL_LABELS, type Provider } from '../kube/nodes/node-pool.ts';
import { formatKubeVersion, type KubeVersion } from '../kube/versions/version.ts';
import { mergeBlockers } from '../world/blockers.ts';
import type { Scene } from '../world/scene/scene.ts';
import { type Blocker, referenceTo, titleOfWorkload, type Trouble } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import { driftPool } from './drift-pool.ts';
import type { OperationResult } from './result.ts';
import { withRetiredImages } from './retired-images.ts';
import { rollPool } from './roll-pool.ts';
import { runTrials } from './trials.ts';
import { upgradeProofs } from './upgrade-proofs.ts';
import { assumptionsAbout, providerErrorOf, risksOf, summaryOfUpgrade } from './upgrade-wording.ts';
import { changesFrom, oneForEachWorkload, thereAre } from './wording.ts';

export interface UpgradeChoice {
  /** By default, Karpenter for its own pools, and for the rest what the nodes' labels show, or else EKS. */
  readonly provider?: Provider | undefined;
  /** By default, every pool, one after another. */
  readonly pool?: string | undefined;
  readonly kubeVersion: KubeVersion;
  readonly targetVersion: KubeVersion;
  readonly isVersionAssumed?: boolean;
}

/**
 * Replaces every node, as a provider does in an upgrade.
 * @throws InputError
 */
export function simulateUpgrade(scene: Scene, choice: UpgradeChoice): OperationResult {
  const provider = choice.provider ?? providerOf(scene.nodeSet);
  const roll = (world: World, pool: NodePool) => {
    const own = !choice.provider && isKarpenterPool(pool) ? 'karpenter' : (provider ?? 'eks');
    return own === 'karpenter'
      ? driftPool(world, pool, choice.targetVersion)
      : rollPool(world, pool, own, choice.targetVersion);
  };
  const { targetVersion } = choice;
  const { details: rolls, ...results } = runTrials(scene, {
    detail: 'nodes',
    perform(world) {
      const pools = poolsChosen(world.scene.nodeSet, choice.pool);
      const details = pools.map((pool) => roll(world, pool));
      world.finish();
      const stuck = details.flatMap(({ timeouts, drift }) => [
        ...timeouts.flatMap(({ blocked }) => blocked),
        ...(drift?.held ?? []),
      ]);
      return { blocked: mergeBlockers([...unmountable(world, targetVersion), ...stuck]), details };
    },
    prove: (world, { details, steps }) => upgradeProofs(world, details, steps),
  });

  const unserved = removedApisIn(scene, choice);
  const version = formatKubeVersion(targetVersion);
  const stops = rolls.some(providerErrorOf);
  // A schedule can only hold up an upgrade that would complete. An unknown grace period can free a kept node.
  const isInDoubt = rolls.some(
    ({ drift, pool }) =>
      Boolean(drift?.doubts.length) &&
      (results.outcome === 'completes' ||
        (Boolean(drift?.kept) && pool.description?.disruption?.isPartlyUnknown)),
  );
  const mayBeHeldUp = isInDoubt && results.outcome === 'completes';
  const afterwards = ` ${count(unserved.length, 'object')} cannot be applied to ${version} as ${unserved.length === 1 ? 'it is' : 'they are'} written.`;
  const rolled = {
    summary: `${summaryOfUpgrade(results, rolls, isInDoubt)}${unserved.length > 0 ? afterwards : ''}`,
    ...results,
    certain: results.certain && !mayBeHeldUp,
    likely: results.likely && !mayBeHeldUp,
    // The downtime comes from forcing the drains, which does not happen if the upgrade stops.
    downtime: stops ? [] : results.downtime,
    risks: [...results.risks, ...risksOf(rolls), ...unserved, ...needingOldLabels(scene)],
    changes: [
      ...results.changes,
      ...changesFrom(
        unserved.map((each) => ({
          target: titleOfWorkload(each),
          remedy: `move it to an API version that ${version} serves`,
        })),
      ),
    ],
    assumptions: [...results.assumptions, ...assumptionsAbout(rolls, !provider)],
  };
  return withRetiredImages(rolled, scene.inventory, choice);
}

function providerOf({ pools }: NodeSet): Provider | undefined {
  const labels = pools.flatMap(({ templates }) =>
    templates.flatMap((node) => [...node.labels.keys()]),
  );
  return labels.map((key) => POOL_LABELS.get(key)).find((each) => each && each !== 'karpenter');
}

function poolsChosen({ pools }: NodeSet, name: string | undefined): readonly NodePool[] {
  const chosen = pools.filter((pool) => name === undefined || pool.name === name);
  if (name === undefined || chosen.length > 0) return chosen;
  const names = pools.map((pool) => pool.name).filter(Boolean);
  const known = names.length > 0 ? thereAre(names) : 'No node has a label that names its pool.';
  throw new InputError(`There is no pool "${name}".${didYouMean(name, names) || ` ${known}`}`);
}

function unmountable(world: World, target: KubeVersion): Blocker[] {
  const waiting = [...world.occupancy.hosts.values()].flatMap(({ residents }) =>
    [...residents].filter(({ phase }) => phase === 'Pending'),
  );
  return waiting.flatMap((pod) => {
    const type = world.removedVolumeOf(pod);
    if (type === undefined) return [];
    const reference = referenceTo(pod.subject);
    return {
      ...reference,
      reason: `its pods cannot start on the new nodes, since ${formatKubeVersion(target)} does not mount ${type} volumes`,
      nodes: [pod.node ?? ''],
      isInevitable: true,
      help: { target: titleOfWorkload(reference), remedy: `replace its ${type} volume` },
    };
  });
}

function removedApisIn(
  { inventory }: Scene,
  { kubeVersion, targetVersion }: UpgradeChoice,
): Trouble[] {
  const version = formatKubeVersion(targetVersion);
  const applied = [...apiUsesIn(inventory, kubeVersion)]
    .filter(({ life }) => life.removed <= targetVersion)
    .map(({ object, life }) => ({
      object,
      reason: `cannot be applied afterwards: ${version} does not serve it as ${life.apiVersion}`,
    }));
  const releases = [...releasesStoring(inventory, ({ removed }) => removed <= targetVersion)].map(
    ({ object, stored }) => ({
      object,
      reason: `cannot be upgraded afterwards: it has stored ${stored}, which ${version} does not serve`,
    }),
  );
  return [...applied, ...releases].map(({ object, reason }) => ({
    ...referenceTo(object),
    reason,
  }));
}

/**
 * Finds workloads that require a deprecated node label. New nodes are given the old ones' labels
 * here, but really only the kubelet's own are sure to be set.
 */
function needingOldLabels({ controllers }: Scene): Trouble[] {
  const mayGo = (key: string) => DEPRECATED_NODE_KEYS.has(key) && !/\/(os|arch)$/.test(key);
  const risks = controllers.flatMap(({ subject, template: { nodeTerms } }) => {
    const keys = nodeTerms.map(
      (term) => term.find(({ key, operator }) => mayGo(key) && /^(In|Exists)$/.test(operator))?.key,
    );
    if (keys.includes(undefined)) return [];
    const reason = `may find no node: it requires the deprecated label ${keys[0]}, which new nodes can lack`;
    return { ...referenceTo(subject), reason };
  });
  return oneForEachWorkload(risks);
}
