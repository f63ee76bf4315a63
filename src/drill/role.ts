import type { DrilledWorkload } from './inputs/drilled-workload.ts';
import type { DrillOptions } from './options.ts';

export type Role = 'server' | 'worker' | 'either';

/**
 * Tells whether to drill a server or a worker. A manifest need not declare its ports, so one that
 * shows none gives 'either', and the running process decides by opening a port or not.
 */
export function roleOf({ protocol, drill, path }: DrillOptions, workload: DrilledWorkload): Role {
  if (protocol !== undefined || drill === 'peak' || path !== undefined)
    return protocol === 'none' ? 'worker' : 'server';
  if (workload.protocol === 'none') return 'worker';
  return workload.pod && workload.isPortAssumed ? 'either' : 'server';
}
