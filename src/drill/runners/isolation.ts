import { existsSync, readFileSync } from 'node:fs';
import { runProgram } from '../../base/program.ts';

/** How to make a command PID 1 on this machine. */
export interface Isolation {
  readonly prefix: readonly string[];
  /** It has mounts of its own, and so a /proc that shows only itself. */
  readonly ownsMounts: boolean;
  /** What makes another command join it. */
  join(pid: number, cwd: string): string[];
}

const AS_FIRST = ['--pid', '--fork', '--kill-child'];
const WAYS = [
  ['--mount-proc'],
  ['--user', '--map-current-user', '--mount-proc'],
  [],
  ['--user', '--map-current-user'],
];

/** Nothing where there are no PID namespaces, or this user may not make one. */
export async function findIsolation(cwd: string): Promise<Isolation | undefined> {
  // The signal goes to the child of unshare, which cannot be found on a kernel that lacks this file.
  const showsChildren = existsSync(`/proc/self/task/${process.pid}/children`);
  for (const way of showsChildren ? WAYS : []) {
    const flags = [...way, ...AS_FIRST];
    if ((await runProgram('unshare', [...flags, 'true'], { cwd })).type !== 'done') continue;
    const ownsMounts = way.includes('--mount-proc');
    const others = [
      ...(way.includes('--user') ? ['--user', '--preserve-credentials'] : []),
      ...(ownsMounts ? ['--mount'] : []),
    ];
    return {
      prefix: ['unshare', ...flags, '--'],
      ownsMounts,
      join: (pid, folder) => [
        'nsenter',
        `--target=${pid}`,
        '--pid',
        ...others,
        `--wd=${folder}`,
        '--',
      ],
    };
  }
  return undefined;
}

/** Linux only. */
export function childrenOf(pid: number | undefined): number[] {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')
      .split(' ')
      .filter(Boolean)
      .map(Number);
  } catch {
    return [];
  }
}

export function descendantsOf(pid: number | undefined): number[] {
  return childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);
}
