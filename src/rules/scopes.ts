import type { InspectedUnit } from '../inventory/containers.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import type { ServerReader } from '../servers/server.ts';
import type { Need } from './needs.ts';

interface Scope {
  holds(workload: Workload, unit: InspectedUnit): boolean;
  /** The input without which we cannot tell whether a workload is in the scope. */
  readonly needs?: Need;
}

const runs =
  (isWanted: (reader: ServerReader) => boolean) =>
  ({ pod }: Workload, { images }: InspectedUnit) =>
    pod.containers.some((container) =>
      images
        .of(container)
        ?.programs.some(({ reader, facts }) => reader && facts && isWanted(reader)),
    );

const runsWorkers = runs(({ role }) => role === 'workers');

/** The groups of workloads that rules apply to. Saved results hold these names, so keep them. */
const SCOPES = {
  'long-running': {
    holds: ({ isLongRunning }) => isLongRunning,
  },
  serving: {
    holds: (workload, { inventory }) =>
      workload.isLongRunning && inventory.trafficServicesOf(workload).length > 0,
    needs: 'services',
  },
  budgeted: {
    holds: (workload, { inventory }) =>
      workload.isLongRunning && inventory.budgetsOf(workload).length > 0,
    needs: 'poddisruptionbudgets',
  },
  autoscaled: {
    holds: (workload, { inventory }) => inventory.autoscalersOf(workload).length > 0,
    needs: 'horizontalpodautoscalers',
  },
  probed: {
    holds: ({ pod }) => pod.containers.some(({ liveness, readiness }) => liveness ?? readiness),
    needs: 'probes',
  },
  hooked: {
    holds: ({ pod }) => pod.containers.some(({ preStop }) => preStop),
    needs: 'termination',
  },
  placed: {
    holds: (_workload, { inventory }) => inventory.nodeSet !== undefined,
    needs: 'nodes',
  },
  built: {
    holds: (workload, { images }) => images.isSeen(workload),
    needs: 'image',
  },
  application: { holds: runs(({ role }) => role === 'application'), needs: 'source' },
  node: { holds: runs(({ usesNpm = false }) => usesNpm), needs: 'source' },
  server: { holds: runs(({ role }) => role !== 'application'), needs: 'source' },
  pooled: {
    holds: (workload, unit) =>
      unit.images.isSeen(workload) &&
      (runsWorkers(workload, unit) ||
        workload.pod.containers.some((each) => unit.images.sharedRoutes.has(each))),
    needs: 'source',
  },
  charted: {
    holds: (_workload, { inventory }) => inventory.unit.secondRelease !== undefined,
  },
  compared: {
    holds: ({ object }, { inventory }) => inventory.unit.previous?.has(object) === true,
  },
} satisfies Record<string, Scope>;

export const EVERY_WORKLOAD = 'all';

export type ScopeName = keyof typeof SCOPES | typeof EVERY_WORKLOAD;

const BY_NAME = new Map<string, Scope>(Object.entries(SCOPES));
const NAMED = [...BY_NAME].map(([name, scope]) => ({ name, scope }));

export function scopesOf(workload: Workload, unit: InspectedUnit): string[] {
  return NAMED.filter(({ scope }) => scope.holds(workload, unit)).map(({ name }) => name);
}

/** Saved results may hold these scopes, which no rule has any more. */
const FORMER_SCOPES = new Map<string, Need>([['nginx-or-php', 'source']]);

export function needOf(scope: string): Need | undefined {
  return BY_NAME.get(scope)?.needs ?? FORMER_SCOPES.get(scope);
}

/** Whether a workload is in a scope, or may be because what decides that is lacking. */
export function mayBeInScope(
  name: ScopeName,
  workload: Workload,
  unit: InspectedUnit,
  isLacking: (need: Need) => boolean,
): boolean {
  const scope = BY_NAME.get(name);
  if (!scope || scope.holds(workload, unit)) return true;
  return workload.isLongRunning && scope.needs !== undefined && isLacking(scope.needs);
}
