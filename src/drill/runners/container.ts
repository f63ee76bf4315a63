import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../base/problem.ts';
import { list } from '../../base/words.ts';
import { signalName } from '../../container/image.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { DrilledWorkload } from '../drilled-workload.ts';
import type { Log } from '../log.ts';
import { lastLinesOf } from '../output.ts';
import { pause } from '../waiting.ts';
import { Child, succeeds } from './child.ts';
import type { Engine } from './engine.ts';
import { mapPorts, portsOf, releasePorts } from './ports.ts';
import type { ColdStartConditions, Runner, RunningContainer, Sandbox } from './runner.ts';
import { hasReadOnlyRoot, settingsOf, userOf } from './variables.ts';
import { volumeFlags } from './volumes.ts';

interface PodConfig {
  readonly engine: Engine;
  readonly workload: DrilledWorkload;
  readonly log: Log;
  /** The first container owns the pod's network, and the others join it. */
  readonly containers: readonly Container[];
  readonly images: ReadonlyMap<Container, { readonly image: string; readonly stopSignal: string }>;
}

/**
 * Runs each pod's containers. The given image replaces the manifest's image of the same name, or
 * else that of the container that takes the traffic.
 * @throws InputError
 */
export async function containerRunner(
  engine: Engine,
  given: string,
  workload: DrilledWorkload,
  log: Log,
): Promise<Runner> {
  const { container: first, pod } = workload;
  const containers = [first, ...(pod?.containers.filter((each) => each !== first) ?? [])];
  const all = [...containers, ...initContainersOf(workload)];
  const givenName = parseImageReference(given).name;
  const namesake = containers.find(({ image }) => parseImageReference(image).name === givenName);
  const replaced = (namesake ?? first).image;
  const images = new Map<Container, { image: string; stopSignal: string }>();
  for (const container of all) {
    const image = container.image === replaced ? given : container.image;
    images.set(container, { image, ...(await engine.inspect(image)) });
    const { unknown } = settingsOf(container, workload);
    if (unknown.length > 0) log.notes.add(`${list(unknown)} could not be taken from the manifest.`);
  }
  return {
    containers,
    open: (name, conditions) =>
      openPod(name, conditions, { engine, workload, log, containers, images }),
  };
}

function initContainersOf({ pod }: DrilledWorkload): Container[] {
  return pod?.initContainers.filter(({ role }) => role === 'init') ?? [];
}

async function openPod(
  pod: string,
  conditions: ColdStartConditions | undefined,
  config: PodConfig,
): Promise<Sandbox> {
  const { engine, workload, log, containers, images } = config;
  const ports = await mapPorts([workload.port, ...portsOf(containers)]);
  const folder = await mkdtemp(join(tmpdir(), 'seatrial-'));
  const names: string[] = [];
  let networkOwner: string | undefined;
  if (conditions)
    log.notes.add(
      "In a container it ran as the manifest's user, with the image's own home folder and registry.",
    );

  function launch(
    container: Container,
    network: readonly string[],
  ): { name: string; child: Child } {
    const name = `seatrial-${randomBytes(6).toString('hex')}`;
    const { variables, command, args } = settingsOf(container, workload);
    const [entrypoint, ...leading] = command;
    const user = userOf(container, workload);
    const workingDir = container.field.get('workingDir').text();
    const flags = [
      ...network,
      ...Object.entries({
        ...(!workload.pod && { PORT: workload.port }),
        ...variables,
        HOSTNAME: pod,
      }).flatMap(([key, value]) => ['--env', `${key}=${value}`]),
      ...volumeFlags(container, workload, folder, log),
      ...(user ? [`--user=${user.uid}:${user.gid}`] : []),
      ...(hasReadOnlyRoot(container)
        ? ['--read-only', ...(engine.name === 'podman' ? ['--read-only-tmpfs=false'] : [])]
        : []),
      ...(workingDir ? [`--workdir=${workingDir}`] : []),
      ...(entrypoint === undefined ? [] : [`--entrypoint=${entrypoint}`]),
    ];
    names.push(name);
    const line = [
      engine.name,
      'run',
      `--name=${name}`,
      '--label=seatrial.dev/drill',
      '--sig-proxy=false',
      ...flags,
      images.get(container)?.image ?? '',
      ...leading,
      ...args,
    ];
    const cleanUp = [engine.name, ...removalArgs(engine, name)];
    return { name, child: new Child(line, { cwd: engine.cwd, cleanUp }) };
  }

  const sandbox: Sandbox = {
    portOf: (port) => ports.get(port) ?? port,
    isBehindProxy: true,
    async start(container) {
      const isOwner = container === containers[0];
      const published = [...ports].map(([inner, outer]) => `--publish=127.0.0.1:${outer}:${inner}`);
      const { name, child } = launch(
        container,
        isOwner ? published : [`--network=container:${networkOwner}`],
      );
      while (
        !child.hasExited &&
        (await engine.tryRun('inspect', '--format={{.State.Running}}', name))?.trim() !== 'true'
      )
        await pause(0.1);
      if (isOwner) networkOwner = name;
      return run(name, child, images.get(container)?.stopSignal ?? 'SIGTERM', engine);
    },
    async dispose() {
      // Containers that joined the first one's network must be removed before it.
      for (const name of names.splice(0).toReversed())
        await engine.tryRun(...removalArgs(engine, name));
      await rm(folder, { recursive: true, force: true }).catch(() => undefined);
      releasePorts(ports);
    },
  };

  for (const container of initContainersOf(workload)) {
    const { child } = launch(container, []);
    const ending = await child.exited;
    if (child.hasSucceeded) continue;
    await sandbox.dispose();
    throw new InputError(
      `The init container ${container.name} ended with ${ending}. Its last output:\n${lastLinesOf(child.output)}`,
    );
  }
  return sandbox;
}

function removalArgs(engine: Engine, container: string): string[] {
  const podmanFlags = engine.name === 'podman' ? ['--time=0', '--depend'] : [];
  return ['rm', '--force', '--volumes', ...podmanFlags, container];
}

function run(name: string, child: Child, stopSignal: string, engine: Engine): RunningContainer {
  return {
    exited: child.exited,
    get output() {
      return child.output;
    },
    async stop() {
      await engine.tryRun('kill', `--signal=${stopSignal}`, name);
      return `SIG${signalName(stopSignal)}`;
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
