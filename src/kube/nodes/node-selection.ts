import type { Field } from '../../base/field.ts';
import { GENERATED } from '../objects/labels.ts';
import {
  meets,
  readExpressions,
  readLabelSelector,
  type Requirement,
  type Selector,
} from '../objects/selector.ts';
import { HOSTNAME_LABEL } from '../pods/pod-affinity.ts';
import type { Pod } from '../pods/pod.ts';
import { mayHaveLabel, type Node } from './node.ts';

export const ARCHITECTURE_LABELS = ['kubernetes.io/arch', 'beta.kubernetes.io/arch'];

/** The key for `metadata.name` in `matchFields`. The leading space keeps it apart from labels. */
const NAME_FIELD = ' metadata.name';
const MATCHES_NO_NODE: Requirement = { key: NAME_FIELD, operator: 'In', values: [] };

export function requiredNodeTerms({ spec }: Pick<Pod, 'spec'>): Field {
  return spec.get(
    'affinity',
    'nodeAffinity',
    'requiredDuringSchedulingIgnoredDuringExecution',
    'nodeSelectorTerms',
  );
}

/** Returns selectors of which a node must match one: the nodeSelector plus each affinity term. */
export function nodeRequirementsOf(pod: Pod): Selector[] {
  const always = readLabelSelector(pod.spec.get('nodeSelector'));
  return readNodeTerms(requiredNodeTerms(pod)).map((term) => [...always, ...term]);
}

/** Reads `nodeSelectorTerms`. Having no terms allows any node, and an empty term allows none. */
export function readNodeTerms(field: Field): Selector[] {
  const terms = field.items().map((term) => {
    const byName = readExpressions(term.get('matchFields')).map((each) => ({
      ...each,
      key: NAME_FIELD,
    }));
    const requirements = [...readExpressions(term.get('matchExpressions')), ...byName];
    return requirements.length > 0 ? requirements : [MATCHES_NO_NODE];
  });
  return terms.length > 0 ? terms : [[]];
}

/** Whether the pod is pinned to one node, by that node's name or its hostname label. */
export function namesOneNode(pod: Pod): boolean {
  const { spec } = pod;
  if (spec.get('nodeName').isSet || spec.get('nodeSelector', HOSTNAME_LABEL).isSet) return true;
  const [term, alternative] = requiredNodeTerms(pod).items();
  if (!term || alternative) return false;
  return readExpressions(term.get('matchExpressions')).some(
    ({ key, operator, values }) =>
      key === HOSTNAME_LABEL && operator === 'In' && values.length === 1,
  );
}

/** Drops node-name requirements, which pin a DaemonSet's pod but do not limit the DaemonSet. */
export function withoutNodeName(terms: readonly Selector[]): Selector[] {
  return terms.map((term) =>
    term.filter((each) => each === MATCHES_NO_NODE || each.key !== NAME_FIELD),
  );
}

/** Whether the node matches any term. Unknown values in the pod or the node count as matching. */
export function matchesNodeTerms(node: Node, terms: readonly Selector[]): boolean {
  return terms.some((term) => term.every((requirement) => mayMeet(node, requirement)));
}

export function mayMeet(node: Node, requirement: Requirement): boolean {
  const { key } = requirement;
  const holds = (wanted: Requirement, value: string) =>
    meets(wanted, new Map([[key, value]])) !== 'no';
  if (key === NAME_FIELD) return holds(requirement, node.name);
  if (node.labels.has(key) || !mayHaveLabel(node, key))
    return meets(requirement, node.labels) !== 'no';
  const choice = node.described?.choices.find((each) => each.key === key);
  if (!choice) return true;
  const candidates = [choice, requirement].find(({ operator }) => operator === 'In')?.values ?? [
    GENERATED,
  ];
  return candidates.some((value) => holds(choice, value) && holds(requirement, value));
}
