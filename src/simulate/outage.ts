import { compareRanks, groupBy, unique } from '../base/collections.ts';
import { formatDuration } from '../base/duration.ts';
import { count, list } from '../base/words.ts';
import { isEligibleNode } from '../inventory/node-set.ts';
import { isControlPlane, type Node, zoneOf } from '../kube/nodes/node.ts';
import { zonesOf } from '../kube/nodes/zones.ts';
import { outageProofs } from '../world/proofs/outage.ts';
import type { Scene } from '../world/scene/scene.ts';
import { settledWorld } from '../world/settled-world.ts';
import {
  keyOf,
  referenceTo,
  type Sureness,
  titleOfWorkload,
  type Trouble,
} from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import {
  choosesNodes,
  eachZone,
  losesCapacity,
  nameOfLoss,
  nodesToLose,
  type OutageChoice,
  templatesLeft,
} from './outage-choice.ts';
import { playOutage } from './outage-impact.ts';
import { type OperationResult, type Outage, OUTAGE_STATES, type OutageImpact } from './result.ts';
import { choosableNodes } from './select-nodes.ts';
import { runTrials, type TrialResults } from './trials.ts';
import { oneForEachWorkload, titlesOf } from './wording.ts';

/** The cluster autoscaler's `--ok-total-unready-count` and `--max-total-unready-percentage`. */
const AUTOSCALER_LIMITS = { nodes: 3, share: 0.45 };

type OutageRun = OperationResult & { readonly outage: Outage };

/**
 * Loses some nodes with no eviction, for good. With none chosen, it loses each zone in turn.
 * @throws InputError
 */
export function simulateOutage(scene: Scene, choice: OutageChoice): OperationResult {
  const choices = choosesNodes(choice) ? [choice] : eachZone(nodesAtRest(scene), choice);
  const runs = choices.map((each) => runOutage(scene, each));
  const worstFirst = runs.toSorted((a, b) => compareSeverity(b.outage, a.outage));
  const { outage: _, ...worst } = worstFirst[0] ?? runOutage(scene, choice);
  const outages = runs.map(({ outage }) => outage);
  const result = { ...worst, ...(runs.length > 1 && merged(worstFirst)), outages };
  if (!scene.isPlacementAssumed) return result;
  return { ...result, summary: `${result.summary} Where each pod runs is assumed.` };
}

/** A pool such as Karpenter's has no node until the pods that we place ask for one. */
function nodesAtRest(scene: Scene): readonly Node[] {
  return scene.isPlacementAssumed ? choosableNodes(settledWorld(scene)) : scene.nodeSet.nodes;
}

function runOutage(scene: Scene, choice: OutageChoice): OutageRun {
  const { pools, nodes: known } = scene.nodeSet;
  const zones = zonesOf([...known, ...pools.flatMap(({ templates }) => templates)]);
  const { details, ...tried } = runTrials(scene, {
    detail: 'pods',
    mayBeBlocked: 'may be left with no ready pod',
    perform(world) {
      const all = choosableNodes(world);
      const lost = nodesToLose(all, choice);
      const nodes = lost.map(({ name }) => name);
      const lucky = sparedByPlacement(world, new Set(nodes));
      const nodesBefore = world.nodeAutoscaler.addedNodes;
      world.nodeAutoscaler.restrict((pool) => templatesLeft(pool, choice, zones));
      const { impacts, graceSeconds } = playOutage(world, lost, choice.deleteNodes === true);
      const hasGrown = world.nodeAutoscaler.addedNodes > nodesBefore;
      const blocked = impacts
        .filter(({ state }) => state === 'down')
        .map(({ workload, namespace, reason, help }) => ({
          workload,
          namespace,
          reason,
          help: { target: titleOfWorkload({ workload, namespace }), remedy: help },
          nodes,
        }));
      const assumed = assumptionsOf(choice, { all, lost, graceSeconds, hasGrown });
      return { blocked, details: { nodes, impacts, lucky, assumed } };
    },
    prove: (world, { details: { nodes } }) =>
      outageProofs(
        world,
        { nodes, templatesOf: (pool) => templatesLeft(pool, choice, zones) },
        choice.deleteNodes === true,
      ),
  });

  const elsewhere = pools
    .filter(({ nodes }) => nodes.length === 0)
    .flatMap((pool) => templatesLeft(pool, choice, zones));
  const results = withPlacementInDoubt(tried, scene, elsewhere);
  const troubles = groupBy([...results.blocked, ...results.unschedulable], keyOf);
  const workloads = details.impacts
    .map((each) => {
      const own = troubles.get(keyOf(each)) ?? [];
      // The first is the workload's block, if it has one. With none, only its survival can be proved.
      const isSurvivalProved = results.certain && results.outcome === 'completes';
      const likely = own.every((trouble) => trouble.likely);
      return { ...each, certain: likely && (own[0]?.certain ?? isSurvivalProved), likely };
    })
    .toSorted((a, b) => OUTAGE_STATES.indexOf(a.state) - OUTAGE_STATES.indexOf(b.state));
  const byKey = new Map(workloads.map((each) => [keyOf(each), each]));
  const outage = { name: nameOfLoss(choice, details.nodes), nodes: details.nodes, workloads };
  return {
    ...results,
    summary: summaryOf(outage, results.likely),
    blocked: results.blocked.map((each) => ({
      ...each,
      help: byKey.get(keyOf(each))?.help ?? each.help,
    })),
    unschedulable: results.unschedulable.map((each) => {
      const impact = byKey.get(keyOf(each));
      return impact?.cause === 'pending' ? { ...each, help: impact.help } : each;
    }),
    downtime: results.downtime.filter((each) => byKey.has(keyOf(each))),
    risks: [...results.risks, ...details.lucky],
    changes: changesFor(workloads),
    assumptions: [...results.assumptions, ...details.assumed],
    outage,
  };
}

/**
 * A pool that starts with no node gets only as many as our placement asks for, so replicas that we put
 * together may really be apart. That all of them are lost is then only possible.
 * @param elsewhere The nodes that such pools could have outside the outage.
 */
function withPlacementInDoubt(
  results: TrialResults,
  scene: Scene,
  elsewhere: readonly Node[],
): TrialResults {
  const mayBeApart = new Set(
    scene.controllers
      .filter(({ isAssumed, replicas }) => isAssumed && replicas > 1)
      .filter(({ template }) =>
        elsewhere.some((node) => isEligibleNode(node, template.nodeTerms, template.tolerations)),
      )
      .map(({ subject }) => keyOf(referenceTo(subject))),
  );
  if (!results.blocked.some((each) => mayBeApart.has(keyOf(each)))) return results;
  const blocked = results.blocked.map((each) =>
    mayBeApart.has(keyOf(each)) ? { ...each, certain: false, likely: false } : each,
  );
  return {
    ...results,
    blocked,
    certain: results.certain && blocked.some(({ certain }) => certain),
    likely: results.likely && blocked.some(({ likely }) => likely),
  };
}

/** Finds lone pods that we placed outside the outage, though they may really run inside it. */
function sparedByPlacement(world: World, lost: ReadonlySet<string>): Trouble[] {
  return world.scene.controllers
    .filter(({ isAssumed, replicas, type }) => isAssumed && replicas === 1 && type !== 'daemon')
    .flatMap(({ subject }) => world.controllersOf(subject).flatMap(({ pods }) => [...pods]))
    .filter(({ node, isReady }) => isReady && !lost.has(node ?? ''))
    .filter(({ requirements }) =>
      [...lost].some((name) => {
        const node = world.occupancy.hosts.get(name)?.node;
        return node && isEligibleNode(node, requirements.nodeTerms, requirements.tolerations);
      }),
    )
    .map(({ subject }) => ({ ...referenceTo(subject), reason: SPARED }));
}

const SPARED = 'loses its only pod if that runs on a lost node, which the input does not show';

/** A dip that heals and leaves some pods ready is what replicas are for, and needs no change. */
function changesFor(impacts: readonly OutageImpact[]): string[] {
  const lasting = impacts.filter((each) => each.state !== 'degraded' || !recovers(each));
  return [...groupBy(lasting, ({ help }) => help)].map(
    ([help, alike]) => `${list(unique(alike.map(titleOfWorkload)), 6)}: ${help}`,
  );
}

function recovers({ degradedSeconds }: OutageImpact): boolean {
  return degradedSeconds !== undefined;
}

function longestGapOf(impacts: readonly OutageImpact[]): number {
  return impacts.reduce((most, { downSeconds = 0 }) => Math.max(most, downSeconds), 0);
}

function compareSeverity(a: Outage, b: Outage): number {
  const severityOf = ({ workloads }: Outage) => [
    workloads.filter(({ state, likely }) => state === 'down' && likely).length,
    workloads.filter(({ state }) => state === 'down').length,
    // The summary gives the longest gap and the lasting losses, so the timeline must have them.
    longestGapOf(workloads),
    workloads.filter(({ state }) => state === 'interrupted').length,
    workloads.filter((each) => !recovers(each)).length,
    workloads.length,
  ];
  return compareRanks(severityOf(a), severityOf(b));
}

/** Joins the troubles of every zone. Each workload is listed once, with its worst case. */
function merged(worstFirst: readonly OutageRun[]): Partial<OperationResult> {
  const worstOf = <Item extends Trouble | OperationResult['downtime'][number]>(
    itemsOf: (run: OutageRun) => readonly Item[],
    rankOf: (item: Item) => number,
  ) =>
    [...groupBy(worstFirst.flatMap(itemsOf), keyOf).values()].flatMap((alike) =>
      alike.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, 1),
    );
  const blocked = worstOf(
    (run) => run.blocked,
    ({ certain, likely }) => Number(!certain) + Number(!likely),
  );
  const holds = (sureness: keyof Sureness) =>
    blocked.length > 0
      ? worstFirst.some((run) => run.outcome === 'blocked' && run[sureness])
      : worstFirst.every((run) => run[sureness]);
  const likely = holds('likely');
  const impacts = worstFirst.flatMap(({ outage }) => outage.workloads);
  const hit = new Set(impacts.filter(({ fewestReady }) => fewestReady === 0).map(keyOf));
  return {
    certain: holds('certain'),
    likely,
    trials: Math.min(...worstFirst.map(({ trials }) => trials)),
    summary: summaryOfZones(
      worstFirst.map(({ outage }) => outage),
      likely,
    ),
    blocked,
    unschedulable: worstOf(
      (run) => run.unschedulable,
      (each) => Number(!each.likely),
    ),
    downtime: worstOf(
      (run) => run.downtime,
      ({ readyAfter }) => readyAfter,
    ),
    risks: worstOf(
      (run) => run.risks,
      () => 0,
    ).filter((each) => !hit.has(keyOf(each))),
    changes: changesFor(impacts),
    assumptions: [
      `Each zone is lost on its own. The timeline in HTML and JSON is that of ${worstFirst[0]?.outage.name}; --zone shows any one.`,
      ...unique(worstFirst.flatMap(({ assumptions }) => assumptions)),
    ],
  };
}

function summaryOf({ name, workloads }: Outage, likely: boolean): string {
  const down = workloads.filter(({ state }) => state === 'down');
  if (down.length > 0)
    return `Losing ${name} ${likely ? 'leaves' : 'may leave'} ${titlesOf(down)} with no ready pod.`;
  return `Every workload survives the loss of ${name}${caveatsOf(workloads, likely)}`;
}

/** @param outages The worst first, so that the workloads of the timeline are the first to be named. */
function summaryOfZones(outages: readonly Outage[], likely: boolean): string {
  const downIn = ({ workloads }: Outage) => workloads.filter(({ state }) => state === 'down');
  const fatal = outages.filter((each) => downIn(each).length > 0);
  const down = oneForEachWorkload(fatal.flatMap(downIn));
  if (fatal.length === 0) {
    const impacts = outages.flatMap(({ workloads }) => workloads);
    return `Every workload survives the loss of any one of ${count(outages.length, 'zone')}${caveatsOf(impacts, likely)}`;
  }
  const [where, leaves] =
    fatal.length === 1 ? [fatal[0]?.name, 'leaves'] : ['one zone', 'can leave'];
  return `Losing ${where} ${likely ? leaves : 'may leave'} ${titlesOf(down)} with no ready pod.`;
}

function caveatsOf(impacts: readonly OutageImpact[], likely: boolean): string {
  const interrupted = impacts.filter(({ state }) => state === 'interrupted');
  const out = oneForEachWorkload(interrupted);
  const short = oneForEachWorkload(impacts.filter((each) => !recovers(each)));
  const clauses = [
    out.length > 0 &&
      `${titlesOf(out)} ${out.length === 1 ? 'is down for about' : 'are down for up to'} ${formatDuration(longestGapOf(interrupted))}`,
    short.length > 0 && `${titlesOf(short)} ${short.length === 1 ? 'ends' : 'end'} with fewer pods`,
    !likely && 'one may stay down if Kubernetes chooses otherwise',
  ].filter((clause) => clause !== false);
  return clauses.length > 0 ? `, but ${clauses.join(', and ')}.` : '.';
}

function assumptionsOf(
  choice: OutageChoice,
  run: { all: readonly Node[]; lost: readonly Node[]; graceSeconds: number; hasGrown: boolean },
): string[] {
  const { all, lost, graceSeconds, hasGrown } = run;
  const zoneless = choice.zone === undefined ? [] : all.filter((node) => !zoneOf(node));
  const [controlPlanes = 0, lostControlPlanes = 0] = [all, lost].map(
    (each) => each.filter(isControlPlane).length,
  );
  const { nodes, share } = AUTOSCALER_LIMITS;
  return [
    `A lost node is NotReady after ${graceSeconds} s. Until then Services still send requests to its pods.`,
    choice.deleteNodes
      ? 'The Node objects are deleted as soon as they are NotReady.'
      : 'The Node objects stay. A cloud deletes those whose machines no longer exist, as with reclaimed spot nodes: --delete-nodes shows that.',
    hasGrown && losesCapacity(choice) && 'No node is added where the outage is.',
    hasGrown &&
      lost.length > Math.max(nodes, share * all.length) &&
      `Pools still grow, though by default the cluster autoscaler stops once over ${share * 100}% of the nodes are unready.`,
    lostControlPlanes > 0 &&
      2 * lostControlPlanes >= controlPlanes &&
      `The control plane keeps working, though it loses ${lostControlPlanes} of its ${count(controlPlanes, 'node')}. If etcd runs on them, no pod is replaced.`,
    lost.length === all.length &&
      lost.every(({ described }) => described) &&
      'No other node is known. If there is one, as for Karpenter itself, add it under pools in seatrial.yaml.',
    zoneless.length > 0 && `With no zone, and so never lost: ${count(zoneless.length, 'node')}.`,
  ].filter((each) => each !== false);
}
