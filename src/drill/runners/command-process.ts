import type { Log } from '../log.ts';
import type { PodNetwork } from '../networks/network.ts';
import { childrenOf, processTreeOf } from '../processes/procfs.ts';
import { pause } from '../waiting.ts';
import { Child, signalProcess, succeeds } from './child.ts';
import type { Isolation } from './isolation.ts';
import type { RunningContainer } from './runner.ts';

interface CommandContext {
  readonly command: readonly string[];
  readonly isolation: Isolation | undefined;
  /** The prefix that gives the command the manifest's user and write access. */
  readonly confinement: readonly string[];
  readonly network: PodNetwork;
  readonly stopSignal: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly secrets: readonly string[];
  readonly log: Log;
}

/** Starts a command on this machine, to stand for a container. */
export function runCommand(context: CommandContext): RunningContainer {
  const { command, isolation, confinement, network, stopSignal, cwd, env, secrets, log } = context;
  const line = [...network.prefix, ...(isolation?.prefix ?? []), ...confinement, ...command];
  const child = new Child(line, { cwd, env, secrets });

  async function pid(): Promise<number | undefined> {
    if (!isolation) return child.hasExited ? undefined : child.pid;
    while (!child.hasExited && childrenOf(child.pid).length === 0) await pause(0.01);
    return child.hasExited ? undefined : childrenOf(child.pid)[0];
  }

  return {
    exited: child.exited,
    get output() {
      return child.output;
    },
    stopSignal,
    command,
    pid,
    onLine: (listener) => child.onLine(listener),
    async stop() {
      const first = await pid();
      if (first !== undefined) signalProcess(first, stopSignal);
    },
    async kill() {
      child.signalGroup('SIGKILL');
      await child.exited;
    },
    async freeze() {
      if (!isolation) child.signalGroup('SIGSTOP');
      for (const each of processTreeOf(await pid())) signalProcess(each, 'SIGSTOP');
    },
    async exec(words, signal) {
      const first = await pid();
      // Without its own namespace, `kill 1` or `pkill node` would hit this machine's processes.
      const signaller = /\b(p?kill|killall)\b/.exec(words.join(' '))?.[0];
      if (!isolation?.ownsMounts && signaller) {
        // The rest of the command may hold a credential.
        log.notes.add(
          `A hook or probe with \`${signaller}\` was not run, since it could signal other processes of this machine.`,
        );
        return false;
      }
      if (first === undefined) return false;
      const mapped = words.map((word) =>
        word.replaceAll(/(?<=:)\d+\b/g, (port) => String(network.ports.get(Number(port)) ?? port)),
      );
      const inside = [...network.prefix, ...(isolation?.join(first, cwd) ?? [])];
      return succeeds([...inside, ...mapped], { cwd, env }, signal);
    },
  };
}
