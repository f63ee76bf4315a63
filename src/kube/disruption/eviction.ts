import type { Budget, BudgetStatus } from './budget.ts';

/** A budget as the eviction API finds it. */
export interface BudgetState {
  readonly budget: Budget;
  /** While the controller fails, these are the last numbers that it wrote, with nothing allowed. */
  readonly status: BudgetStatus;
  /** Why the controller cannot work it out. */
  readonly failure: string | undefined;
  /** False for one that has failed ever since it was created or edited. */
  readonly isObserved: boolean;
}

export interface Evictee {
  readonly phase: string;
  readonly isReady: boolean;
  readonly isTerminating: boolean;
}

export interface EvictionRefusal {
  readonly cause: 'several-budgets' | 'budget-fails' | 'none-to-spare';
  /** kubectl tries a 429 again every 5 s, and a 500 never. */
  readonly httpStatus: 429 | 500;
  /** What the API server answers. */
  readonly message: string;
}

const VIOLATES = "Cannot evict pod as it would violate the pod's disruption budget.";

/** The eviction API's checks, in its order (pkg/registry/core/pod/storage/eviction.go). Nothing if the pod may go. */
export function refusalToEvict(
  pod: Evictee,
  budgets: readonly BudgetState[],
): EvictionRefusal | undefined {
  const [only, another] = budgets;
  if (!only || pod.isTerminating || /^(Succeeded|Failed|Pending)$/.test(pod.phase))
    return undefined;
  if (another) {
    const message =
      'This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.';
    return { cause: 'several-budgets', httpStatus: 500, message };
  }
  const { budget, status, failure, isObserved } = only;
  const { currentHealthy, desiredHealthy, disruptionsAllowed } = status;
  const isMet = currentHealthy >= desiredHealthy && desiredHealthy > 0;
  if (!pod.isReady && (budget.alwaysEvictsUnhealthy || isMet)) return undefined;
  if (isObserved && disruptionsAllowed > 0) return undefined;
  const { name } = budget.object;
  const detail = isObserved
    ? `The disruption budget ${name} needs ${desiredHealthy} healthy pods and has ${currentHealthy} currently`
    : `The disruption budget ${name} is still being processed by the server.`;
  return {
    cause: failure ? 'budget-fails' : 'none-to-spare',
    httpStatus: 429,
    message: `${VIOLATES} ${detail}`,
  };
}
