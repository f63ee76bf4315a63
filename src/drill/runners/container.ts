import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../base/problem.ts';
import { list } from '../../base/words.ts';
import { signalName } from '../../container/image.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Blueprint } from '../blueprint.ts';
import type { Log } from '../log.ts';
import { lastLinesOf } from '../output.ts';
import { pause } from '../waiting.ts';
import { Child, succeeds } from './child.ts';
import type { Engine } from './engine.ts';
import { mapPorts, portsOf, releasePorts } from './ports.ts';
import type { Conditions, Runner, Running, Sandbox } from './runner.ts';
import { hasReadOnlyRoot, settingsOf, userOf } from './variables.ts';
import { volumeFlags } from './volumes.ts';

interface Plan {
  readonly engine: Engine;
  readonly blueprint: Blueprint;
  readonly log: Log;
  /** The first has the pod's network, and the others join it. */
  readonly containers: readonly Container[];
  readonly images: ReadonlyMap<Container, { readonly image: string; readonly stopSignal: string }>;
}

/**
 * Runs each pod's containers. The image that is given takes the place of the one of its name, or else of the one that takes the traffic.
 * @throws InputError
 */
export async function containerRunner(
  engine: Engine,
  given: string,
  blueprint: Blueprint,
  log: Log,
): Promise<Runner> {
  const { container: first, pod } = blueprint;
  const containers = [first, ...(pod?.containers.filter((each) => each !== first) ?? [])];
  const all = [...containers, ...initContainersOf(blueprint)];
  const replaced = (
    containers.find(
      ({ image }) => parseImageReference(image).name === parseImageReference(given).name,
    ) ?? first
  ).image;
  const images = new Map<Container, { image: string; stopSignal: string }>();
  for (const container of all) {
    const image = container.image === replaced ? given : container.image;
    images.set(container, { image, ...(await engine.inspect(image)) });
    const { unknown } = settingsOf(container, blueprint);
    if (unknown.length > 0) log.notes.add(`${list(unknown)} could not be taken from the manifest.`);
  }
  return {
    containers,
    open: (name, conditions) =>
      openPod(name, conditions, { engine, blueprint, log, containers, images }),
  };
}

function initContainersOf({ pod }: Blueprint): Container[] {
  return pod?.initContainers.filter(({ role }) => role === 'init') ?? [];
}

async function openPod(
  pod: string,
  conditions: Conditions | undefined,
  plan: Plan,
): Promise<Sandbox> {
  const { engine, blueprint, log, containers, images } = plan;
  const ports = await mapPorts([blueprint.port, ...portsOf(containers)]);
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
    const {
      variables,
      command: [entrypoint, ...leading],
      args,
    } = settingsOf(container, blueprint);
    const user = userOf(container, blueprint);
    const workingDir = container.field.get('workingDir').text();
    const flags = [
      ...network,
      ...Object.entries({
        ...(!blueprint.pod && { PORT: blueprint.port }),
        ...variables,
        HOSTNAME: pod,
      }).flatMap(([key, value]) => ['--env', `${key}=${value}`]),
      ...volumeFlags(container, blueprint, folder, log),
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
    return { name, child: new Child(line, { cwd: engine.cwd, cleanUp: removal(engine, [name]) }) };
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
        (await engine.ask('inspect', '--format={{.State.Running}}', name))?.trim() !== 'true'
      )
        await pause(0.1);
      if (isOwner) networkOwner = name;
      return run(name, child, images.get(container)?.stopSignal ?? 'SIGTERM', engine);
    },
    async dispose() {
      // Those that joined its network must go before the first.
      for (const name of names.splice(0).toReversed())
        await engine.ask(...removal(engine, [name]).slice(1));
      await rm(folder, { recursive: true, force: true }).catch(() => undefined);
      releasePorts(ports);
    },
  };

  for (const container of initContainersOf(blueprint)) {
    const { child } = launch(container, []);
    const ending = await child.exited;
    if (ending === 'code 0') continue;
    await sandbox.dispose();
    throw new InputError(
      `The init container ${container.name} ended with ${ending}. Its last output:\n${lastLinesOf(child.output)}`,
    );
  }
  return sandbox;
}

function removal({ name }: Engine, containers: readonly string[]): string[] {
  return [
    name,
    'rm',
    '--force',
    '--volumes',
    ...(name === 'podman' ? ['--time=0', '--depend'] : []),
    ...containers,
  ];
}

function run(name: string, child: Child, stopSignal: string, engine: Engine): Running {
  return {
    exited: child.exited,
    get output() {
      return child.output;
    },
    async stop() {
      await engine.ask('kill', `--signal=${stopSignal}`, name);
      return `SIG${signalName(stopSignal)}`;
    },
    async kill() {
      await engine.ask('kill', name);
      child.signalGroup('SIGKILL');
      await child.exited;
    },
    async freeze() {
      // Without cgroups there is no freezer, and then at least PID 1 can be stopped.
      if ((await engine.ask('pause', name)) === undefined)
        await engine.ask('kill', '--signal=SIGSTOP', name);
    },
    exec: (command, signal) =>
      succeeds([engine.name, 'exec', name, ...command], { cwd: engine.cwd }, signal),
  };
}
