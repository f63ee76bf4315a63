import { sum } from '../../base/collections.ts';
import type { RolloutLimits } from './strategy.ts';

export interface SetSize {
  /** Its `spec.replicas`. Terminating pods are outside all of this arithmetic. */
  readonly replicas: number;
  readonly available: number;
}

/**
 * One pass of the Deployment controller (pkg/controller/deployment/rolling.go): it grows the new
 * ReplicaSet if it can, and otherwise shrinks the old ones.
 * @param old Oldest first.
 */
export function nextSizes(
  replicas: number,
  { surge, unavailable }: RolloutLimits,
  current: SetSize,
  old: readonly SetSize[],
): { current: number; old: number[] } {
  const sizes = old.map((set) => set.replicas);
  const total = current.replicas + sum(sizes);
  const growth = Math.min(replicas + surge - total, replicas - current.replicas);
  if (growth > 0 || current.replicas > replicas)
    return { current: Math.min(replicas, current.replicas + Math.max(0, growth)), old: sizes };

  const floor = replicas - Math.min(unavailable, replicas);
  const room = total - floor - (current.replicas - current.available);
  if (room <= 0) return { current: current.replicas, old: sizes };
  const unhealthy = takeInOrder(
    room,
    old.map((set) => Math.max(0, set.replicas - set.available)),
  );
  const remaining = sizes.map((size, at) => size - (unhealthy[at] ?? 0));
  const spare = current.available + sum(old.map((set) => set.available)) - floor;
  const healthy = takeInOrder(spare, remaining);
  return { current: current.replicas, old: remaining.map((size, at) => size - (healthy[at] ?? 0)) };
}

function takeInOrder(wanted: number, stocks: readonly number[]): number[] {
  let left = Math.max(0, wanted);
  return stocks.map((stock) => {
    const taken = Math.min(left, stock);
    left -= taken;
    return taken;
  });
}
