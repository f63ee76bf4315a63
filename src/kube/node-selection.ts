import type { Pod } from './pod.ts';
import { readExpressions, readLabelSelector, type Selector } from './selector.ts';

export const ARCHITECTURE_LABELS = ['kubernetes.io/arch', 'beta.kubernetes.io/arch'];

/** What a pod requires of a node's labels: any one of these, each with its nodeSelector and one affinity term. */
export function nodeRequirementsOf({ spec }: Pod): Selector[] {
  const always = readLabelSelector(spec.get('nodeSelector'));
  const terms = spec
    .get(
      'affinity',
      'nodeAffinity',
      'requiredDuringSchedulingIgnoredDuringExecution',
      'nodeSelectorTerms',
    )
    .items();
  return terms.length === 0
    ? [always]
    : terms.map((term) => [...always, ...readExpressions(term.get('matchExpressions'))]);
}
