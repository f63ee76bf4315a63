import { hostname } from 'node:os';
import { signalName } from '../../container/image.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import type { Variables } from '../inputs/env-file.ts';
import type { Log } from '../log.ts';
import { fixedPortWatcher } from '../networks/fixed-ports.ts';
import type { NetworkChoice } from '../networks/network.ts';
import { podNetworks } from '../networks/pod-networks.ts';
import { loopbackWith } from '../networks/sockets.ts';
import { secretsAmong } from '../redaction/secrets.ts';
import { runCommand } from './command-process.ts';
import { confinementOf } from './confinement.ts';
import { findIsolation } from './isolation.ts';
import { expandPortVariables, portVariables } from './port-variables.ts';
import type { Runner } from './runner.ts';
import { launchSettingsOf, unsuppliedOf } from './variables.ts';

/** Variables that npm and CI systems set for seatrial, and that would affect the service's npm. */
const NOT_INHERITED =
  /^(npm_\w+|INIT_CWD|CI|CONTINUOUS_INTEGRATION|BUILD_(ID|NUMBER)|RUN_ID|GITHUB_ACTIONS?|GITLAB_CI)$/;

export interface CommandOptions {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: Variables;
  readonly fromFiles: Variables;
  readonly stopSignal: string | undefined;
  readonly network: NetworkChoice;
  /** Called if the first pod listens on ports that it was not told. */
  readonly onFixedPorts: (ports: readonly number[]) => void;
}

/**
 * Runs a command as each pod.
 * @throws NetworkUnavailable
 */
export async function commandRunner(
  options: CommandOptions,
  workload: DrilledWorkload,
  log: Log,
): Promise<Runner> {
  const { command, cwd, fromFiles } = options;
  const container = withPodProbes(workload);
  const openNetwork = await podNetworks(options.network, workload, cwd);
  const isolation = await findIsolation(cwd);
  const { variables } = launchSettingsOf(container, workload);
  const supplied = { ...fromFiles, ...inheritedOf(options.env) };
  const stopSignal = `SIG${signalName(options.stopSignal ?? container.field.get('lifecycle', 'stopSignal').text() ?? 'TERM')}`;
  if (!isolation)
    log.notes.add(
      'The command could not be made PID 1 here. In a container, a process with no handler ignores the signal instead of dying of it.',
    );
  let watchesPorts = options.network.type === 'told';

  return {
    containers: [container],
    unsupplied: unsuppliedOf(container, workload, supplied),
    runsOnlyOne: options.network.type === 'fixed',
    async open(pod, conditions) {
      const network = await openNetwork();
      const { ports } = network;
      const env = {
        // Some servers bind to this name, and the name of a pod resolves only inside a real one.
        HOSTNAME: '127.0.0.1',
        ...variables,
        ...supplied,
        ...portVariables(ports, variables, workload),
        SEATRIAL_POD: pod,
        ...conditions?.variables,
      };
      const confinement =
        conditions && (await confinementOf(workload, command[0] ?? '', isolation, cwd));
      for (const note of confinement?.notes ?? []) log.notes.add(note);
      const context = {
        command: command.map((word) => expandPortVariables(word, env)),
        confinement: confinement?.prefix ?? [],
        secrets: secretsAmong(fromFiles),
        isolation,
        network,
        stopSignal,
        cwd,
        env,
        log,
      };
      const portOf = (port: number) => ports.get(port) ?? port;
      if (options.network.type !== 'told' && portOf(workload.port) !== workload.port)
        log.notes.add(
          `Port ${portOf(workload.port)} was taken for the one that serves requests. If it is another, give --port.`,
        );
      return {
        portOf,
        connect: (port) => network.connect(portOf(port), loopbackWith(env.HOSTNAME)),
        isBehindProxy: false,
        async start() {
          const watch = watchesPorts ? await fixedPortWatcher(ports, workload.port) : undefined;
          watchesPorts = false;
          const running = runCommand(context);
          void watch?.(running).then((fixed) => fixed.length > 0 && options.onFixedPorts(fixed));
          return running;
        },
        dispose: async () => network.release(),
      };
    },
  };
}

function inheritedOf(env: Variables): Variables {
  // Shells and containers export this machine's name, which the user has not chosen for the service.
  const isOwnName = (name: string) => name === 'HOSTNAME' && env[name] === hostname();
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) => value !== undefined && !NOT_INHERITED.test(name) && !isOwnName(name),
    ),
  );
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
