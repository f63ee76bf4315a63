import { sum } from '../../base/collections.ts';
import type { ResolvedLimits } from './strategy.ts';

export interface SetSize {
  /** The ReplicaSet's `spec.replicas`. Terminating pods count nowhere in this arithmetic. */
  readonly replicas: number;
  readonly available: number;
}

/**
 * One pass of the Deployment controller (pkg/controller/deployment/rolling.go): it grows the new
 * ReplicaSet if it can, and otherwise shrinks the old ones.
 * @param old The old ReplicaSets, oldest first.
 */
export function nextSizes(
  replicas: number,
  { surge, unavailable }: ResolvedLimits,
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

function takeInOrder(wanted: number, sizes: readonly number[]): number[] {
  let left = Math.max(0, wanted);
  return sizes.map((size) => {
    const taken = Math.min(left, size);
    left -= taken;
    return taken;
  });
}
