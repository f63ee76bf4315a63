import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import { removeLeftover } from '../../base/leftovers.ts';
import { InputError } from '../../base/problem.ts';
import { makeTemporaryFolder } from '../../base/temporary-folder.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import type { Variables } from '../inputs/env-file.ts';
import type { Log } from '../log.ts';
import { declaredPortsOf, mapPorts, releasePorts } from '../networks/ports.ts';
import { connectTo } from '../networks/sockets.ts';
import { lastLinesOf } from '../redaction/output.ts';
import { secretsAmong } from '../redaction/secrets.ts';
import { pause } from '../waiting.ts';
import { Child } from './child.ts';
import { runningContainerOf } from './container-process.ts';
import type { Engine } from './engine.ts';
import type { ColdStartConditions, Runner, Sandbox } from './runner.ts';
import { hasReadOnlyRoot, launchSettingsOf, unsuppliedOf, userOf } from './variables.ts';
import { volumeFlags } from './volumes.ts';

interface PodConfig {
  readonly engine: Engine;
  readonly workload: DrilledWorkload;
  readonly log: Log;
  readonly fromFiles: Variables;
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
  { engine, image: given, fromFiles }: { engine: Engine; image: string; fromFiles: Variables },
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
  }
  return {
    containers,
    unsupplied: unique(all.flatMap((container) => unsuppliedOf(container, workload, fromFiles))),
    runsOnlyOne: false,
    open: (name, conditions) =>
      openPod(name, conditions, { engine, workload, log, fromFiles, containers, images }),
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
  const { engine, workload, log, fromFiles, containers, images } = config;
  const ports = await mapPorts(declaredPortsOf(workload));
  const folder = makeTemporaryFolder();
  const hidden = await variablesHiddenFromPs(fromFiles, folder);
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
    const { variables, command, args } = launchSettingsOf(container, workload);
    const [entrypoint, ...leading] = command;
    const user = userOf(container, workload);
    const workingDir = container.field.get('workingDir').text();
    const flags = [
      ...network,
      ...Object.entries({ ...(!workload.pod && { PORT: workload.port }), ...variables })
        .filter(([key]) => fromFiles[key] === undefined)
        .flatMap(([key, value]) => ['--env', `${key}=${value}`]),
      ...hidden.flags,
      ...volumeFlags(container, workload, folder, log),
      ...(user ? [`--user=${user.uid}:${user.gid}`] : []),
      ...(hasReadOnlyRoot(container) ? engine.readOnlyFlags : []),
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
    const cleanUp = [engine.name, ...engine.removalArgs(name)];
    const env = { ...process.env, ...hidden.env };
    const secrets = secretsAmong(fromFiles);
    return { name, child: new Child(line, { cwd: engine.cwd, env, cleanUp, secrets }) };
  }

  const sandbox: Sandbox = {
    portOf: (port) => port,
    connect: (port) => connectTo(ports.get(port) ?? 0, ['127.0.0.1']),
    isBehindProxy: true,
    async start(container) {
      const isOwner = container === containers[0];
      const published = [...ports].map(([inner, outer]) => `--publish=127.0.0.1:${outer}:${inner}`);
      const { name, child } = launch(
        container,
        isOwner
          ? [...published, `--hostname=${pod.slice(-63)}`]
          : [`--network=container:${networkOwner}`],
      );
      while (
        !child.hasExited &&
        (await engine.tryRun('inspect', '--format={{.State.Running}}', name))?.trim() !== 'true'
      )
        await pause(0.1);
      if (isOwner) networkOwner = name;
      return runningContainerOf(
        name,
        child,
        images.get(container)?.stopSignal ?? 'SIGTERM',
        engine,
      );
    },
    async dispose() {
      // Containers that joined the first one's network must be removed before it.
      for (const name of names.splice(0).toReversed())
        await engine.tryRun(...engine.removalArgs(name));
      await removeLeftover(folder).catch(() => undefined);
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

/**
 * Hands variables to the engine without putting their values where `ps` shows them. Its file cannot
 * hold a value of several lines, such as a key, so that goes through its environment.
 */
async function variablesHiddenFromPs(variables: Variables, folder: string) {
  const entries = Object.entries(variables);
  const long = entries.filter(([, value]) => value?.includes('\n'));
  const lines = entries
    .filter((each) => !long.includes(each))
    .map(([name, value]) => `${name}=${value}\n`);
  const file = join(folder, 'variables.env');
  await writeFile(file, lines.join(''), { mode: 0o600 });
  return {
    flags: [`--env-file=${file}`, ...long.map(([name]) => `--env=${name}`)],
    env: Object.fromEntries(long),
  };
}
