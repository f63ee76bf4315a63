// Filters that depend on other nodes' pods. Each counts those pods once and then tests any node.
import { getOrCreate, remembered } from '../../base/collections.ts';
import { matchesNodeTerms } from '../nodes/node-selection.ts';
import { mayHaveLabel, type Node } from '../nodes/node.ts';
import { selects } from '../objects/selector.ts';
import { isKeptOutByCordon, untoleratedTaint } from './node-filters.ts';
import type { Obstacle } from './obstacle.ts';
import type { Occupancy } from './occupancy.ts';
import type { PodRequirements, Spread } from './pod-requirements.ts';

export type NodeFilter = (node: Node) => Obstacle | undefined;

/** Names a topology domain: "zone" for topology.kubernetes.io/zone, and "node" for the hostname. */
export const domainName = remembered((topologyKey) =>
  topologyKey.replace(/.*\//, '').replace(/^hostname$/, 'node'),
);

/** Cordoned, tainted and full nodes still count as domains, unless the constraint honours taints. */
export function spreadFilter(
  spread: Spread,
  requirements: PodRequirements,
  occupancy: Occupancy,
): NodeFilter {
  const { topologyKey, selector } = spread;
  const domainOf = (node: Node) =>
    isEligible(node, spread, requirements) ? node.labels.get(topologyKey) : undefined;
  const counts = new Map<string, number>();
  // An empty selector matches the pod itself and counts no other.
  const selected = selector?.length ? occupancy.selectedIn(requirements.namespace, spread) : [];
  for (const other of selected) {
    for (const [{ isTerminating }, { node }] of occupancy.podsLike(other)) {
      const domain = isTerminating ? undefined : domainOf(node);
      if (domain !== undefined) counts.set(domain, (counts.get(domain) ?? 0) + 1);
    }
  }
  const domains = occupancy.countDomains(cacheKeyOf(spread, requirements), domainOf);
  const fewest =
    counts.size < domains || domains < spread.minDomains ? 0 : Math.min(...counts.values());
  const self = Number(selects(selector, requirements.labels));

  return (node) => {
    const domain = node.labels.get(topologyKey);
    if (domain === undefined)
      return mayHaveLabel(node, topologyKey)
        ? undefined
        : { filter: 'spread', reason: `lacks the label ${topologyKey}` };
    const skew = (counts.get(domain) ?? 0) + self - fewest;
    if (skew <= spread.maxSkew) return undefined;
    const reason = `would leave the pods too unevenly spread by ${domainName(topologyKey)}`;
    return { filter: 'spread', reason };
  };
}

function isEligible(
  node: Node,
  { honoursAffinity, honoursTaints }: Spread,
  requirements: PodRequirements,
): boolean {
  return (
    requirements.spreads.every(
      ({ topologyKey }) => node.labels.has(topologyKey) || mayHaveLabel(node, topologyKey),
    ) &&
    (!honoursAffinity || matchesNodeTerms(node, requirements.nodeTerms)) &&
    (!honoursTaints ||
      !(isKeptOutByCordon(requirements, node) || untoleratedTaint(requirements, node)))
  );
}

const cacheKeys = new WeakMap<Spread, string>();

function cacheKeyOf(spread: Spread, { spreads, nodeTerms, tolerations }: PodRequirements): string {
  return getOrCreate(cacheKeys, spread, () =>
    JSON.stringify([
      spread.topologyKey,
      spreads.map(({ topologyKey }) => topologyKey),
      spread.honoursAffinity && nodeTerms,
      spread.honoursTaints && tolerations,
    ]),
  );
}

export function affinityFilter(requirements: PodRequirements, occupancy: Occupancy): NodeFilter {
  const { affinity } = requirements;
  const matchesAll = (other: PodRequirements) =>
    affinity.every((term) => occupancy.termSelects(term, other));
  const partners = affinity
    .slice(0, 1)
    .flatMap((term) => occupancy.selectedByTerm(term))
    .filter(matchesAll);
  const terms = affinity.map(({ topologyKey }) => ({
    topologyKey,
    domains: domainsHolding(partners, topologyKey, occupancy),
  }));
  const isFirstOfItsKind =
    terms.every(({ domains }) => domains.isEmpty) && matchesAll(requirements);

  return (node) => {
    const unmet = terms.find(({ topologyKey, domains }) => {
      const domain = node.labels.get(topologyKey);
      return domain === undefined
        ? !mayHaveLabel(node, topologyKey)
        : !isFirstOfItsKind && !domains.has(domain);
    });
    if (!unmet) return undefined;
    const reason = `has no pod in its ${domainName(unmet.topologyKey)} that this one must be near`;
    return { filter: 'pod-affinity', reason };
  };
}

/** Anti-affinity is symmetric: a pod avoids the pods that it selects and those that select it. */
export function antiAffinityFilter(
  requirements: PodRequirements,
  occupancy: Occupancy,
): NodeFilter {
  const barred = [
    ...requirements.antiAffinity.map((term) => ({ term, others: occupancy.selectedByTerm(term) })),
    ...occupancy
      .repellersOf(requirements)
      .flatMap(({ holder, term }) => (holder === requirements ? [] : { term, others: [holder] })),
  ].map(({ term: { topologyKey }, others }) => ({
    topologyKey,
    domains: domainsHolding(others, topologyKey, occupancy),
  }));

  return ({ labels }) => {
    const broken = barred.find(({ topologyKey, domains }) => domains.has(labels.get(topologyKey)));
    return broken && repulsionIn(broken.topologyKey);
  };
}

/** A search may meet the same obstacle on every node, so each is worded only once. */
const repulsions = new Map<string, Obstacle>();

function repulsionIn(topologyKey: string): Obstacle {
  return getOrCreate(repulsions, topologyKey, () => {
    const place = domainName(topologyKey);
    const where = place === 'node' ? 'has' : `is in a ${place} with`;
    return { filter: 'pod-anti-affinity', reason: `${where} a pod that this one must not be near` };
  });
}

/** Returns the topology domains that hold a pod made from any of these templates. */
function domainsHolding(
  templates: readonly PodRequirements[],
  topologyKey: string,
  occupancy: Occupancy,
) {
  const tallies = templates
    .map((requirements) => occupancy.domainsHolding(requirements, topologyKey))
    .filter(({ size }) => size > 0);
  return {
    isEmpty: tallies.length === 0,
    has: (domain: string | undefined) =>
      domain !== undefined && tallies.some((tally) => tally.has(domain)),
  };
}
