import type { Inventory } from '../inventory/inventory.ts';
import { endsAtReboot } from '../kube/nodes/readmission.ts';
import { fewestAvailable } from '../kube/workloads/strategy.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import type { VerdictNote } from './result.ts';

const SINGLE_REPLICA: VerdictNote = {
  verdict: 'down',
  operations: ['drain', 'upgrade'],
  reason: 'There may be only one pod, and its replacement starts after it has been evicted',
  remedy: 'Run two or more replicas, if that matters',
};

const ALWAYS_ONE: VerdictNote = {
  ...SINGLE_REPLICA,
  reason: 'The operator runs only one pod, and its replacement starts after it has been evicted',
  remedy: 'Allow for a short break',
};

const BARE_POD: VerdictNote = {
  verdict: 'down',
  operations: ['deploy', 'drain', 'upgrade'],
  reason: 'Nothing starts a new pod while a bare one is replaced or evicted',
  remedy: 'Run it from a Deployment, if that matters',
};

const NEVER_RESTARTED: VerdictNote = {
  verdict: 'down',
  operations: ['restart'],
  reason: 'A reboot ends a running bare pod with restartPolicy: Never, and nothing starts it again',
  remedy: 'Run it from a Job, if that matters',
};

const NO_OVERLAP: VerdictNote = {
  verdict: 'down',
  operations: ['deploy'],
  reason: 'Every old pod stops before a new one is ready',
  remedy: 'Use a rolling update that keeps a pod, if that matters',
};

/** Returns the operations during which a workload has no pod for a while, by design. */
export function downtimeOf(workload: Workload, inventory: Inventory): VerdictNote[] {
  const { strategy, controller, isLongRunning, hook } = workload;
  const { floor } = inventory.scaleOf(workload);
  const isBare = controller === 'none' && !workload.object.controller;
  // A pod that runs once is exposed only until it ends, which a file does not show.
  const isUnderWay = () =>
    /^(Pending|Running)$/.test(workload.object.field.get('status', 'phase').text() ?? '');
  if (isBare && isUnderWay() && endsAtReboot(workload.pod)) return [NEVER_RESTARTED];
  if (!isLongRunning || hook || floor === undefined || !inventory.hasPods(workload)) return [];
  // A workload that scales to zero is only missed while it has a pod.
  const replicas = Math.max(1, floor);
  if (isBare) return [BARE_POD];
  const isReplacedWhole = strategy && fewestAvailable(strategy, replicas) === 0;
  const single = workload.operator?.isAlwaysOne ? ALWAYS_ONE : SINGLE_REPLICA;
  return [...(isReplacedWhole ? [NO_OVERLAP] : []), ...(replicas === 1 ? [single] : [])];
}
