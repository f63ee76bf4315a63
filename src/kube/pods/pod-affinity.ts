import type { Field } from '../../base/field.ts';
import type { Labels } from '../objects/labels.ts';
import { readSelector, type Selector, selects } from '../objects/selector.ts';
import type { Pod } from './pod.ts';

export const HOSTNAME_LABEL = 'kubernetes.io/hostname';
export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';

/** A required inter-pod affinity or anti-affinity term. Preferred ones never block anything. */
export interface AffinityTerm {
  readonly field: Field;
  readonly topologyKey: string;
  readonly selector: Selector | undefined;
  readonly namespaces: readonly string[];
  readonly namespaceSelector: Selector | undefined;
}

export function requiredTerms(pod: Pod, type: 'podAffinity' | 'podAntiAffinity'): AffinityTerm[] {
  const terms = pod.spec.get('affinity', type, 'requiredDuringSchedulingIgnoredDuringExecution');
  return terms.items().map((field) => {
    const namespaces = field.get('namespaces').texts();
    const namespaceSelector = readSelector(field.get('namespaceSelector'));
    return {
      field,
      topologyKey: field.get('topologyKey').text() ?? '',
      selector: selectorWithOwnValues(field, pod.labels),
      namespaces: namespaces.length > 0 || namespaceSelector ? namespaces : [pod.namespace],
      namespaceSelector,
    };
  });
}

/** Reads a `labelSelector`, narrowed by the pod's `matchLabelKeys` and `mismatchLabelKeys`. */
export function selectorWithOwnValues(term: Field, labels: Labels): Selector | undefined {
  const selector = readSelector(term.get('labelSelector'));
  const narrowed = (keys: Field, operator: string) =>
    keys.texts().flatMap((key) => {
      const value = labels.get(key);
      return value === undefined ? [] : [{ key, operator, values: [value] }];
    });
  return (
    selector && [
      ...selector,
      ...narrowed(term.get('matchLabelKeys'), 'In'),
      ...narrowed(term.get('mismatchLabelKeys'), 'NotIn'),
    ]
  );
}

export function termSelects(
  term: AffinityTerm,
  pod: Pick<Pod, 'namespace' | 'labels'>,
  namespaceLabels: Labels,
): boolean {
  const looksThere =
    term.namespaces.includes(pod.namespace) || selects(term.namespaceSelector, namespaceLabels);
  return looksThere && selects(term.selector, pod.labels);
}
