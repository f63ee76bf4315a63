import { DEPLOYABLE_RESOURCES } from '../kube/kinds/registry.ts';

/**
 * Something that a rule reads, and that the input may lack. `image` is what runs in the containers and
 * `nodes` is where they can run. The others are resources that a reading of a cluster may not have
 * been allowed to list.
 */
export type Need =
  | 'image'
  | 'nodes'
  | 'workloads'
  | 'pods'
  | 'namespaces'
  | 'services'
  | 'poddisruptionbudgets'
  | 'horizontalpodautoscalers';

/** Returns the resources from whose absence a rule with these needs draws conclusions. */
export function resourcesAmong(needs: readonly Need[]): string[] {
  return needs.flatMap((need) => {
    if (need === 'image' || need === 'nodes') return [];
    return need === 'workloads' ? DEPLOYABLE_RESOURCES.map(({ plural }) => plural) : need;
  });
}
