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

/** The one field that a term can select by. No label can have this key. */
const NAME_FIELD = ' metadata.name';
const NOTHING: Requirement = { key: NAME_FIELD, operator: 'In', values: [] };

export function requiredNodeTerms({ spec }: Pick<Pod, 'spec'>): Field {
  return spec.get(
    'affinity',
    'nodeAffinity',
    'requiredDuringSchedulingIgnoredDuringExecution',
    'nodeSelectorTerms',
  );
}

/** What a pod requires of a node: any one of these, each with its nodeSelector and one affinity term. */
export function nodeRequirementsOf(pod: Pod): Selector[] {
  const always = readLabelSelector(pod.spec.get('nodeSelector'));
  return readNodeTerms(requiredNodeTerms(pod)).map((term) => [...always, ...term]);
}

/** No terms at all allow any node, and an empty term none. */
export function readNodeTerms(field: Field): Selector[] {
  const terms = field.items().map((term) => {
    const byName = readExpressions(term.get('matchFields')).map((each) => ({
      ...each,
      key: NAME_FIELD,
    }));
    const requirements = [...readExpressions(term.get('matchExpressions')), ...byName];
    return requirements.length > 0 ? requirements : [NOTHING];
  });
  return terms.length > 0 ? terms : [[]];
}

/** Whether it can go to one node only, by that node's name or its hostname label. */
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

/** A DaemonSet's pod names its node, which its controller does not hold against any other. */
export function withoutNodeName(terms: readonly Selector[]): Selector[] {
  return terms.map((term) => term.filter((each) => each === NOTHING || each.key !== NAME_FIELD));
}

/** What is unknown, of the pod or of the node, is given the benefit of the doubt. */
export function admits(node: Node, terms: readonly Selector[]): boolean {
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
