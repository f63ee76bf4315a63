import type { Role } from '../guard.ts';
import { isPercent } from './portion.ts';
import { all, any, type Cel } from './syntax.ts';

export const BUDGET: Role = { name: 'budget', kinds: ['PodDisruptionBudget'] };

/** Mirrors `needsScale` in kube/disruption/budget.ts. */
export function needsScale({ name }: Role): Cel {
  return any(
    `has(${name}.spec.maxUnavailable)`,
    `has(${name}.spec.minAvailable) && ${isPercent(`${name}.spec.minAvailable`)}`,
  );
}

/** Whether a budget's status expects pods. It is all that admission sees of a third object. */
export function coversPods({ name }: Role): Cel {
  return all(
    `${name}.?status.?expectedPods.orValue(0) > 0`,
    `${name}.status.?observedGeneration.orValue(0) == ${name}.metadata.generation`,
  );
}

/** Whether the controller has added up replicas for a budget, so not all pods are a DaemonSet's. */
export function coversReplicas(role: Role): Cel {
  return all(needsScale(role), coversPods(role));
}
