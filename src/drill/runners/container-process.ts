import { signalName } from '../../container/image.ts';
import { textOfProcess } from '../processes/procfs.ts';
import { Child, succeeds } from './child.ts';
import type { Engine } from './engine.ts';
import type { RunningContainer } from './runner.ts';

/** @param child The engine's `run` command, which lasts as long as the container. */
export function runningContainerOf(
  name: string,
  child: Child,
  stopSignal: string,
  engine: Engine,
): RunningContainer {
  return {
    exited: child.exited,
    get output() {
      return child.output;
    },
    stopSignal: `SIG${signalName(stopSignal)}`,
    command: [],
    async pid() {
      const state = await engine.tryRun('inspect', '--format={{.State.Pid}} {{.Id}}', name);
      const [pid, id = name] = state?.trim().split(' ') ?? [];
      // An engine in a virtual machine gives an id that is some other process's here.
      const isLocal = ['cgroup', 'mountinfo'].some((entry) =>
        textOfProcess(Number(pid), entry).includes(id),
      );
      return isLocal ? Number(pid) : undefined;
    },
    onLine: (listener) => child.onLine(listener),
    async stop() {
      await engine.tryRun('kill', `--signal=${stopSignal}`, name);
    },
    async kill() {
      await engine.tryRun('kill', name);
      child.signalGroup('SIGKILL');
      await child.exited;
    },
    async freeze() {
      // Without cgroups there is no freezer, and then at least PID 1 can be stopped.
      if ((await engine.tryRun('pause', name)) === undefined)
        await engine.tryRun('kill', '--signal=SIGSTOP', name);
    },
    exec: (command, signal) =>
      succeeds([engine.name, 'exec', name, ...command], { cwd: engine.cwd }, signal),
  };
}
