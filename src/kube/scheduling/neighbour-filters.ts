// The filters that depend on the pods of other nodes. Each counts those once, and then answers for any node.
import { getOrCreate } from '../../base/collections.ts';
import { admits } from '../nodes/node-selection.ts';
import { mayHaveLabel, type Node } from '../nodes/node.ts';
import { selects } from '../objects/selector.ts';
import { isKeptOutByCordon, untoleratedTaint } from './node-filters.ts';
import type { Obstacle } from './obstacle.ts';
import type { Occupancy } from './occupancy.ts';
import type { PodRequirements, Spread } from './pod-requirements.ts';

export type NodeFilter = (node: Node) => Obstacle | undefined;

/** "zone" of topology.kubernetes.io/zone, and "node" of the hostname. */
export function domainName(topologyKey: string): string {
  return topologyKey.replace(/.*\//, '').replace(/^hostname$/, 'node');
}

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
  for (const other of selector?.length
    ? occupancy.selectedIn(requirements.namespace, spread)
    : []) {
    for (const [{ isTerminating }, { node }] of occupancy.podsLike(other)) {
      const domain = isTerminating ? undefined : domainOf(node);
      if (domain !== undefined) counts.set(domain, (counts.get(domain) ?? 0) + 1);
    }
  }
  const domains = occupancy.countDomains(signatureOf(spread, requirements), domainOf);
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
    return skew > spread.maxSkew
      ? {
          filter: 'spread',
          reason: `would leave the pods too unevenly spread by ${domainName(topologyKey)}`,
        }
      : undefined;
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
    (!honoursAffinity || admits(node, requirements.nodeTerms)) &&
    (!honoursTaints ||
      !(isKeptOutByCordon(requirements, node) || untoleratedTaint(requirements, node)))
  );
}

const signatures = new WeakMap<Spread, string>();

function signatureOf(spread: Spread, { spreads, nodeTerms, tolerations }: PodRequirements): string {
  return getOrCreate(signatures, spread, () =>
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
    return (
      unmet && {
        filter: 'pod-affinity',
        reason: `has no pod in its ${domainName(unmet.topologyKey)} that this one must be near`,
      }
    );
  };
}

/** It works both ways: the pod keeps away from those that it selects, and from those that select it. */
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
    const place = broken && domainName(broken.topologyKey);
    return place === undefined
      ? undefined
      : {
          filter: 'pod-anti-affinity',
          reason: `${place === 'node' ? 'has' : `is in a ${place} with`} a pod that this one must not be near`,
        };
  };
}

/** The domains in which there is a pod of one of these kinds. */
function domainsHolding(
  kinds: readonly PodRequirements[],
  topologyKey: string,
  occupancy: Occupancy,
) {
  const tallies = kinds
    .map((requirements) => occupancy.domainsHolding(requirements, topologyKey))
    .filter(({ size }) => size > 0);
  return {
    isEmpty: tallies.length === 0,
    has: (domain: string | undefined) =>
      domain !== undefined && tallies.some((tally) => tally.has(domain)),
  };
}
