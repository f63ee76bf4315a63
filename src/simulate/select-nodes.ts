import { unique } from '../base/collections.ts';
import { InputError } from '../base/problem.ts';
import { didYouMean, list } from '../base/words.ts';
import { type Node, zoneOf } from '../kube/nodes/node.ts';
import { parseSelector, selects } from '../kube/objects/selector.ts';
import type { World } from '../world/world.ts';
import { thereAre } from './wording.ts';

/** Which nodes to act on. Names add up; a selector and a zone each narrow. */
export interface NodeChoice {
  readonly nodes?: readonly string[];
  /** A label selector as kubectl takes it, such as "pool=web,size!=large". */
  readonly selector?: string;
  readonly zone?: string;
}

/** Returns every node except the spare ones that stand in for unseen nodes. */
export function choosableNodes({ occupancy, scene }: World): Node[] {
  const inPools = new Set(
    scene.nodeSet.pools.flatMap(({ nodes }) => nodes.map(({ name }) => name)),
  );
  return [...occupancy.hosts.values()]
    .map(({ node }) => node)
    .filter(({ name, described }) => !described?.isArbitrary || inPools.has(name));
}

export function listNodeNames(all: readonly Node[]): string {
  return thereAre(all.map(({ name }) => name));
}

/** @throws InputError */
export function selectNodes(all: readonly Node[], choice: NodeChoice): Node[] {
  const { nodes: names = [], selector, zone } = choice;
  const candidates = names.length > 0 ? nodesByName(names, all) : all;
  const requirements = selector === undefined ? [] : parseSelector(selector);
  if (!requirements)
    throw new InputError(
      `"${selector}" is not a label selector. Write it as in pool=web,size!=large.`,
    );
  const chosen = candidates.filter(
    (node) => selects(requirements, node.labels) && (zone === undefined || zoneOf(node) === zone),
  );
  if (chosen.length === 0) throw new InputError(explainNoMatch(all, choice));
  return chosen;
}

/** Looks nodes up by name. Accepts "a,b", and "node/a" as `kubectl get -o name` writes it. */
function nodesByName(written: readonly string[], all: readonly Node[]): Node[] {
  const byName = new Map(all.map((node) => [node.name, node]));
  const names = written
    .flatMap((each) => each.split(','))
    .map((name) => name.replace(/^nodes?\//, ''));
  return unique(names).map((name) => {
    const node = byName.get(name);
    if (node) return node;
    const hint = didYouMean(name, byName.keys()) || ` ${listNodeNames(all)}`;
    throw new InputError(`There is no node "${name}".${hint}`);
  });
}

function explainNoMatch(all: readonly Node[], { nodes = [], selector, zone }: NodeChoice): string {
  if (all.length === 0) return 'The pools have no nodes.';
  if (all.every(({ described }) => described?.isArbitrary))
    return 'The input has no Node objects, so their labels and zones are not known. Use --node.';
  const zones = unique(all.flatMap((node) => zoneOf(node) ?? []));
  if (zone !== undefined && !zones.includes(zone))
    return `There is no zone "${zone}". ${zones.length > 0 ? thereAre(zones) : 'No node has one.'}`;
  const conditions = [
    ...(nodes.length > 0 ? [`is called ${nodes.join(' or ')}`] : []),
    ...(selector === undefined ? [] : [`matches ${selector}`]),
    ...(zone === undefined ? [] : [`is in ${zone}`]),
  ];
  return `No node ${list(conditions)}.`;
}
