import { runProgram } from '../../base/program.ts';
import { canSeeProcesses } from '../processes/procfs.ts';

/** How to make a command PID 1 on this machine. */
export interface Isolation {
  readonly prefix: readonly string[];
  /** Whether the command has a mount namespace, and so a /proc that shows only its processes. */
  readonly ownsMounts: boolean;
  /** Returns the prefix that runs another command in the namespaces of `pid`. */
  join(pid: number, cwd: string): string[];
}

const AS_PID_1 = ['--pid', '--fork', '--kill-child'];
const UNSHARE_OPTIONS = [
  ['--mount-proc'],
  ['--user', '--map-current-user', '--mount-proc'],
  [],
  ['--user', '--map-current-user'],
];

/** Returns `undefined` where there are no PID namespaces, or this user may not create one. */
export async function findIsolation(cwd: string): Promise<Isolation | undefined> {
  // The signal goes to the child of unshare, which must be found first.
  for (const way of canSeeProcesses() ? UNSHARE_OPTIONS : []) {
    const flags = [...way, ...AS_PID_1];
    if ((await runProgram('unshare', [...flags, 'true'], { cwd })).type !== 'done') continue;
    const ownsMounts = way.includes('--mount-proc');
    const namespaces = [
      '--pid',
      ...(way.includes('--user') ? ['--user', '--preserve-credentials'] : []),
      ...(ownsMounts ? ['--mount'] : []),
    ];
    return {
      prefix: ['unshare', ...flags, '--'],
      ownsMounts,
      join: (pid, folder) => ['nsenter', `--target=${pid}`, ...namespaces, `--wd=${folder}`, '--'],
    };
  }
  return undefined;
}
