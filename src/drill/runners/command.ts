import { list } from '../../base/words.ts';
import { signalName } from '../../container/image.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { DrilledWorkload } from '../drilled-workload.ts';
import type { Log } from '../log.ts';
import { pause } from '../waiting.ts';
import { Child, signalProcess, succeeds } from './child.ts';
import { confinementOf } from './confinement.ts';
import { childrenOf, descendantsOf, findIsolation, type Isolation } from './isolation.ts';
import { mapPorts, portsOf, releasePorts } from './ports.ts';
import type { Runner, RunningContainer } from './runner.ts';
import { settingsOf } from './variables.ts';

const RUNTIME_PROBE_PORT = 9810;
/** Variables that npm and CI systems set for seatrial, and that would affect the service's npm. */
const NOT_INHERITED =
  /^(npm_\w+|INIT_CWD|CI|CONTINUOUS_INTEGRATION|BUILD_(ID|NUMBER)|RUN_ID|GITHUB_ACTIONS?|GITLAB_CI)$/;

export interface CommandOptions {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stopSignal: string | undefined;
}

/** Runs a command as each pod, on ports of its own. */
export async function commandRunner(
  options: CommandOptions,
  workload: DrilledWorkload,
  log: Log,
): Promise<Runner> {
  const { command, cwd } = options;
  const container = withPodProbes(workload);
  const isolation = await findIsolation(cwd);
  const { variables, unknown } = settingsOf(container, workload);
  const inherited = Object.entries(options.env).filter(([name]) => !NOT_INHERITED.test(name));
  const unset = unknown.filter((name) => options.env[name] === undefined);
  const stopSignal = `SIG${signalName(options.stopSignal ?? container.field.get('lifecycle', 'stopSignal').text() ?? 'TERM')}`;
  if (!isolation)
    log.notes.add(
      'The command could not be made PID 1 here. In a container, a process with no handler ignores the signal instead of dying of it.',
    );
  if (unset.length > 0)
    log.notes.add(
      `${list(unset)} could not be taken from the manifest; set ${unset.length === 1 ? 'it' : 'them'} in your shell.`,
    );

  return {
    containers: [container],
    async open(pod, conditions) {
      const ports = await mapPorts([
        workload.port,
        ...portsOf(workload.pod?.containers ?? []),
        RUNTIME_PROBE_PORT,
      ]);
      const env = {
        ...variables,
        ...Object.fromEntries(inherited),
        ...portVariables(ports, variables, workload),
        HOSTNAME: pod,
        ...conditions?.variables,
      };
      const confinement =
        conditions && (await confinementOf(workload, command[0] ?? '', isolation, cwd));
      for (const note of confinement?.notes ?? []) log.notes.add(note);
      const line = [
        ...(isolation?.prefix ?? []),
        ...(confinement?.prefix ?? []),
        ...command.map((word) => withPorts(word, env)),
      ];
      return {
        portOf: (port) => ports.get(port) ?? port,
        isBehindProxy: false,
        start: async () =>
          run(new Child(line, { cwd, env }), { isolation, ports, stopSignal, cwd, env, log }),
        dispose: async () => releasePorts(ports),
      };
    },
  };
}

/** The command stands for the whole pod, so it gets other containers' probes of its port. */
function withPodProbes({ container, pod, port }: DrilledWorkload): Container {
  const probeOf = (key: 'liveness' | 'readiness' | 'startup') =>
    container[key] ??
    pod?.containers
      .map((each) => each[key])
      .find((probe) => probe?.handler?.type === 'http' && probe.handler.port === port);
  return {
    ...container,
    liveness: probeOf('liveness'),
    readiness: probeOf('readiness'),
    startup: probeOf('startup'),
  };
}

/** Sets PORT, PORT_NAME and NAME_PORT for named ports, and the manifest's own port variables. */
function portVariables(
  ports: ReadonlyMap<number, number>,
  written: Readonly<Record<string, string>>,
  { pod, port }: DrilledWorkload,
): Record<string, string> {
  const named = (pod?.containers ?? [])
    .flatMap((each) => each.ports)
    .flatMap(({ name, number }) => {
      const word = name?.toUpperCase().replaceAll('-', '_');
      return word && number
        ? [[`PORT_${word}`, number] as const, [`${word}_PORT`, number] as const]
        : [];
    });
  const numbered = [...ports.keys()].map((number) => [`PORT_${number}`, number] as const);
  const own = Object.entries(written).flatMap(([name, value]) =>
    name.includes('PORT') && ports.has(Number(value)) ? [[name, Number(value)] as const] : [],
  );
  const all = [
    ['SEATRIAL_PROBE_PORT', RUNTIME_PROBE_PORT] as const,
    ...numbered,
    ...named,
    ...own,
    ['PORT', port] as const,
  ];
  return Object.fromEntries(all.map(([name, number]) => [name, String(ports.get(number))]));
}

/** Expands port variables in an argument, such as a `--bind :$PORT` that the user has quoted. */
function withPorts(word: string, env: Readonly<Record<string, string | undefined>>): string {
  return word.replaceAll(
    /\$(?:(PORT\w*)|[({](PORT\w*)[)}])/g,
    (whole, bare?: string, bracketed?: string) => env[bare ?? bracketed ?? ''] ?? whole,
  );
}

interface RunContext {
  readonly isolation: Isolation | undefined;
  readonly ports: ReadonlyMap<number, number>;
  readonly stopSignal: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly log: Log;
}

function run(
  child: Child,
  { isolation, ports, stopSignal, cwd, env, log }: RunContext,
): RunningContainer {
  async function firstPid(): Promise<number | undefined> {
    if (!isolation) return child.hasExited ? undefined : child.pid;
    while (!child.hasExited && childrenOf(child.pid).length === 0) await pause(0.01);
    return child.hasExited ? undefined : childrenOf(child.pid)[0];
  }

  return {
    exited: child.exited,
    get output() {
      return child.output;
    },
    async stop() {
      const pid = await firstPid();
      if (pid !== undefined) signalProcess(pid, stopSignal);
      return stopSignal;
    },
    async kill() {
      child.signalGroup('SIGKILL');
      await child.exited;
    },
    async freeze() {
      if (!isolation) child.signalGroup('SIGSTOP');
      for (const pid of descendantsOf(child.pid)) signalProcess(pid, 'SIGSTOP');
    },
    async exec(command, signal) {
      const pid = await firstPid();
      // Without its own namespace, `kill 1` or `pkill node` would hit this machine's processes.
      if (!isolation?.ownsMounts && /\b(p?kill|killall)\b/.test(command.join(' '))) {
        log.notes.add(
          `\`${command.join(' ')}\` was not run, since it could signal other processes of this machine.`,
        );
        return false;
      }
      const mapped = command.map((word) =>
        word.replaceAll(/(?<=:)\d+\b/g, (port) => String(ports.get(Number(port)) ?? port)),
      );
      return (
        pid !== undefined &&
        succeeds([...(isolation?.join(pid, cwd) ?? []), ...mapped], { cwd, env }, signal)
      );
    },
  };
}
