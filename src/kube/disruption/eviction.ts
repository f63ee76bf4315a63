import type { Budget, BudgetStatus } from './budget.ts';

/** A budget as the eviction API finds it. */
export interface BudgetState {
  readonly budget: Budget;
  /** While the controller fails, these are the last numbers that it wrote, with nothing allowed. */
  readonly status: BudgetStatus;
  /** Why the disruption controller cannot compute the status, or undefined if it can. */
  readonly failure: string | undefined;
  /** This is false if the controller has failed ever since the budget was created or edited. */
  readonly isObserved: boolean;
}

export interface Evictee {
  readonly phase: string;
  readonly isReady: boolean;
  readonly isTerminating: boolean;
}

export interface EvictionRefusal {
  readonly cause: 'several-budgets' | 'budget-fails' | 'none-to-spare';
  /** kubectl retries a 429 every 5 s, and never retries a 500. */
  readonly httpStatus: 429 | 500;
  /** The message in the API server's response. */
  readonly message: string;
}

const VIOLATES = "Cannot evict pod as it would violate the pod's disruption budget.";

/**
 * Runs the eviction API's checks in their order (pkg/registry/core/pod/storage/eviction.go).
 * Returns undefined if the pod may be evicted.
 */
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
