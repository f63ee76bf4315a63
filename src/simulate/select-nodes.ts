import { type Node, zoneOf } from '../kube/node.ts';
import { type Selector, selects } from '../kube/selector.ts';
import { unique } from '../source/collections.ts';
import { InputError } from '../source/problem.ts';
import { didYouMean, list } from '../source/words.ts';

/** Which nodes to act on. Names add up; a selector and a zone each narrow. */
export interface NodeChoice {
  readonly nodes?: readonly string[];
  /** As for kubectl: "pool=web,size!=large". */
  readonly selector?: string;
  readonly zone?: string;
}

/** @throws InputError */
export function selectNodes(
  all: readonly Node[],
  { nodes: names = [], selector, zone }: NodeChoice,
): Node[] {
  const byName = new Map(all.map((node) => [node.name, node]));
  const named = unique(names).map((name) => {
    const node = byName.get(name.replace(/^nodes?\//, ''));
    if (node) return node;
    throw new InputError(
      `There is no node ${name}.${didYouMean(name, byName.keys()) || ` There are ${list([...byName.keys()], 6) || 'none'}.`}`,
    );
  });
  const requirements = selector === undefined ? [] : parseSelector(selector);
  const chosen = (named.length > 0 ? named : all).filter(
    (node) => selects(requirements, node.labels) && (zone === undefined || zoneOf(node) === zone),
  );
  if (chosen.length > 0) return chosen;
  const zones = unique(all.flatMap((node) => zoneOf(node) ?? []));
  const isZoneUnknown = zone !== undefined && !zones.includes(zone);
  throw new InputError(
    isZoneUnknown
      ? `No node is in the zone ${zone}. The zones are ${list(zones, 6) || 'not known'}.`
      : `No node matches ${selector ?? 'this choice'}.`,
  );
}

const REQUIREMENT =
  /^\s*(?:(!?)\s*([\w./-]+)|([\w./-]+)\s*(!=|==?)\s*([\w.-]*)|([\w./-]+)\s+(in|notin)\s*\(([^()]*)\))\s*$/;

function parseSelector(text: string): Selector {
  return (text.match(/(?:[^,(]|\([^()]*\)?)+/g) ?? ['']).map((part) => {
    const [whole, negation, bare, key, sign, value = '', setKey, word, values = ''] =
      REQUIREMENT.exec(part) ?? [];
    if (whole === undefined)
      throw new InputError(
        `"${text}" is not a label selector. Write it as in pool=web,size!=large.`,
      );
    if (bare) return { key: bare, operator: negation ? 'DoesNotExist' : 'Exists', values: [] };
    if (key) return { key, operator: sign === '!=' ? 'NotIn' : 'In', values: [value] };
    return {
      key: setKey ?? '',
      operator: word === 'in' ? 'In' : 'NotIn',
      values: values.split(',').map((each) => each.trim()),
    };
  });
}
