import { DEFAULT_DISRUPTION, type DisruptionSettings } from '../kube/nodes/karpenter-disruption.ts';
import { POOL_LABELS } from '../kube/nodes/node-pool.ts';
import type { NodePool } from './node-set.ts';

export function isKarpenterPool({ templates }: NodePool): boolean {
  return templates.some(({ labels }) =>
    [...labels.keys()].some((key) => POOL_LABELS.get(key) === 'karpenter'),
  );
}

export function disruptionOf({ description }: NodePool): DisruptionSettings {
  return description?.disruption ?? DEFAULT_DISRUPTION;
}

/** With a grace period, Karpenter starts on a drifted node whatever its pods say (`NewCandidate`). */
export function waitsForPods(pool: NodePool): boolean {
  return disruptionOf(pool).graceSeconds === undefined;
}
