// Puts the rolls of an upgrade into words.
import { groupBy, sum, unique } from '../base/collections.ts';
import { formatDuration } from '../base/duration.ts';
import { count, list } from '../base/words.ts';
import { disruptionOf, isKarpenterPool } from '../inventory/karpenter-pools.ts';
import { mergeBlockers } from '../world/blockers.ts';
import { keyOf, type Trouble } from '../world/troubles.ts';
import { PROCEDURES } from './providers.ts';
import type { Roll } from './roll-pool.ts';
import { caveatsOf, type TrialResults } from './trials.ts';
import { oneForEachWorkload, titlesOf, willOrMay } from './wording.ts';

function nameOf({ provider }: Roll): string {
  return provider === 'karpenter' ? 'Karpenter' : PROCEDURES[provider].name;
}

/** Returns the error with which a roll really ends, if it does. */
export function providerErrorOf({ provider, timeouts }: Roll): string | undefined {
  return provider === 'karpenter' || timeouts.length === 0
    ? undefined
    : PROCEDURES[provider].failure;
}

export function summaryOfUpgrade(
  results: TrialResults,
  all: readonly Roll[],
  isInDoubt: boolean,
): string {
  const { blocked, seconds } = results;
  const rolls = all.filter(({ nodes }) => nodes > 0);
  if (rolls.length === 0) return 'There is no node to replace.';
  const names = unique(rolls.map(nameOf));
  const nodes = count(sum(rolls.map((roll) => roll.nodes)), 'node');
  const replaces = `${list(names)} ${names.length === 1 ? 'replaces' : 'replace'} ${nodes}`;
  const byLuck = rolls.flatMap((roll) => (roll.atOnce < roll.nodes ? roll.exposed : []));
  if (blocked.length === 0) {
    const doubts = oneForEachWorkload(rolls.flatMap(({ drift }) => drift?.doubts ?? []));
    const doubt = isInDoubt ? ` The budgets of ${titlesOf(doubts)} may hold it up.` : '';
    return `${replaces} in about ${formatDuration(seconds)}${caveatsOf(results, byLuck)}${doubt}`;
  }
  const will = isInDoubt ? 'may' : willOrMay(results);
  const sentences = [
    ...[...groupBy(rolls, nameOf).values()].map((own) => aboutTimeouts(own, will, results)),
    aboutKeptNodes(rolls, will),
  ].filter((each) => each !== undefined);
  return (
    sentences.join(' ') || `${replaces}, and ${titlesOf(blocked)} cannot start on the new ones.`
  );
}

/** @param rolls Those of one provider. */
function aboutTimeouts(
  rolls: readonly Roll[],
  will: string,
  { downtime }: TrialResults,
): string | undefined {
  const roll = rolls.find((each) => each.timeouts.length > 0);
  const timeouts = rolls.flatMap((each) => each.timeouts);
  const [first] = timeouts;
  if (!roll || !first) return undefined;
  const { limitSeconds } = roll;
  const limit =
    limitSeconds % 60 === 0 && limitSeconds <= 3600
      ? count(limitSeconds / 60, 'minute')
      : formatDuration(limitSeconds);
  const otherNodes = count(timeouts.length - 1, 'other node');
  const when = `about ${formatDuration(first.atSeconds)}`;
  const failure = providerErrorOf(roll);
  if (failure) {
    const too = timeouts.length > 1 ? ` It would fail on ${otherNodes} too.` : '';
    return `The upgrade ${will} end in ${failure} on node ${first.node} after ${when}, once its drain has had ${limit}, because of ${titlesOf(mergeBlockers(first.blocked))}.${too}`;
  }
  const forced = mergeBlockers(timeouts.flatMap((timeout) => timeout.blocked));
  const keys = new Set(forced.map(keyOf));
  const out = downtime.filter((each) => each.fewestReady === 0 && keys.has(keyOf(each)));
  const outage = out.length > 0 ? `: an outage of ${titlesOf(out)}` : '';
  const until = `${first.node}, until ${when} into the upgrade`;
  const place = timeouts.length > 1 ? `${until}, and as long on ${otherNodes}` : until;
  const guards = forced.every(({ budgets }) => budgets) ? 'their budgets' : 'what protects them';
  return `${nameOf(roll)} ${will} wait ${limit} on node ${place}, and then delete the pods of ${titlesOf(forced)} in spite of ${guards}${outage}.`;
}

function aboutKeptNodes(rolls: readonly Roll[], will: string): string | undefined {
  const drifts = rolls.flatMap(({ drift }) => drift ?? []);
  const held = mergeBlockers(drifts.flatMap((drift) => drift.held));
  if (held.length === 0) return undefined;
  const kept = count(sum(drifts.map((drift) => drift.kept)), 'node');
  return `Karpenter ${will} never replace ${kept} for drift, because of ${titlesOf(held)}.`;
}

export function risksOf(rolls: readonly Roll[]): Trouble[] {
  const together = rolls.flatMap((roll) =>
    roll.exposed.map((workload) => ({
      ...workload,
      reason: `may lose all its pods at once: ${nameOf(roll)} drains ${roll.atOnce} nodes at a time, and no budget holds it back`,
    })),
  );
  return [
    ...oneForEachWorkload(together),
    ...rolls.flatMap(({ drift }) => drift?.doubts ?? []),
    ...oneForEachWorkload(rolls.flatMap(({ drift }) => drift?.delays ?? [])),
  ];
}

/** @param isGuessed Whether nothing showed the provider of the pools that are not Karpenter's. */
export function assumptionsAbout(all: readonly Roll[], isGuessed: boolean): string[] {
  const rolls = all.filter(({ nodes }) => nodes > 0);
  const heldBack = rolls.flatMap((roll) => roll.heldBack);
  return [
    isGuessed &&
      rolls.some(({ drift }) => !drift) &&
      'The provider is taken to be EKS; --provider names another.',
    ...pacesOf(rolls.filter((roll) => !isGuessed || roll.drift || hasOwnSettings(roll))),
    ...aboutKarpenter(rolls.filter(({ drift }) => drift)),
    heldBack.length > 0 &&
      `Drained last: ${list(heldBack)}. Taken earlier, by luck, a finished pod that breaks a budget would go with it.`,
    rolls.some(({ timeouts, atOnce, nodes }) => timeouts.length > 0 && atOnce < nodes) &&
      'The nodes may be taken in another order, and then a drain times out sooner or later.',
    rolls.some(providerErrorOf) &&
      'Past the first timeout the roll was continued by force, to find the other blockers.',
    ...rolls.map(
      ({ slow, limitSeconds }) =>
        slow.length > 0 &&
        `At these times, draining ${list(slow)} may pass the limit of ${formatDuration(limitSeconds)}.`,
    ),
  ].filter((each) => each !== false);
}

function aboutKarpenter(rolls: readonly Roll[]): string[] {
  if (rolls.length === 0) return [];
  const unseen = rolls.filter(({ pool }) => !pool.description?.disruption);
  const others = rolls.filter(({ pool }) => !isKarpenterPool(pool));
  const expiries = rolls.flatMap(({ pool, drift }) => {
    const { expireSeconds, graceSeconds } = disruptionOf(pool);
    if (!drift?.kept || expireSeconds === undefined) return [];
    const end =
      graceSeconds === undefined
        ? "a pod's budget or annotation can hold that drain for ever"
        : `its pods are deleted ${formatDuration(graceSeconds)} later`;
    return `Expiry is not played: a node of ${pool.name || 'the pool'} is drained at the age of ${formatDuration(expireSeconds)} whatever the pool's budgets say, and ${end}.`;
  });
  return [
    "Each of Karpenter's nodes has drifted, and one that has pods is replaced by one like it.",
    ...(unseen.length > 0 ? [`No NodePool was seen for ${poolsOf(unseen)}.`] : []),
    ...(others.length > 0
      ? [
          `Only --provider says that Karpenter runs ${poolsOf(others)}, so \`check\` does not report what holds Karpenter there.`,
        ]
      : []),
    ...expiries,
  ];
}

function hasOwnSettings({ pool: { description }, drift }: Roll): boolean {
  const { budgets, graceSeconds } = description?.disruption ?? {};
  const settings = drift ? [budgets, graceSeconds] : Object.values(description?.rolling ?? {});
  return settings.some((value) => value !== undefined);
}

function poolsOf(rolls: readonly Roll[]): string {
  return list(rolls.map(({ pool }) => pool.name || 'the nodes of no pool'));
}

/** Says how fast the pools are rolled, with one sentence for those that are rolled alike. */
function pacesOf(rolls: readonly Roll[]): string[] {
  const paceOf = (roll: Roll) => {
    const settings = hasOwnSettings(roll) ? 'as set' : 'with its default settings';
    const nodes = roll.atOnce === 1 ? 'one node' : `${roll.atOnce} nodes`;
    return `${settings}, ${nodes} at a time${roll.surge === 0 ? ', and adds none first' : ''}`;
  };
  const moving = rolls.filter(({ atOnce }) => atOnce > 0);
  return [...groupBy(moving, nameOf)].flatMap(([name, ofProvider]) =>
    [...groupBy(ofProvider, paceOf)].map(([pace, own]) => {
      const isOnly = own.length === rolls.length && !own.some(hasOwnSettings);
      return `${name} rolls ${isOnly ? '' : `${poolsOf(own)} `}${pace}.`;
    }),
  );
}
