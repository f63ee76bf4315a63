import { open } from 'node:fs/promises';
import { posix } from 'node:path';
import { serverNamed } from '../../container/known-server.ts';
import { isInit } from '../../container/launchers/inits.ts';
import { isManager, isShell } from '../../container/program-names.ts';
import { isUtilityName } from '../../container/shell/children.ts';
import { SERVER_READERS } from '../../servers/registry.ts';
import type { ServerReader } from '../../servers/server.ts';
import type { Pod } from '../rig/pod.ts';
import {
  childrenOf,
  commandLineOf,
  executableOf,
  listenersHeldBy,
  processTreeOf,
} from './procfs.ts';

const PAGE_BYTES = 4096;

export type Remedies = NonNullable<ServerReader['remedies']>;

/** Returns the process that does a container's work: the one that holds its port, or else the first that is no launcher. */
export async function serverProcessOf(first: number, port: number): Promise<number> {
  const listeners = await listenersHeldBy(processTreeOf(first));
  return listeners.find((each) => each.port === port)?.pid ?? behindLaunchers(first);
}

function behindLaunchers(pid: number): number {
  const isLauncher = namesIn(commandLineOf(pid)).some(
    (name) => isShell(name) || isInit(name) || isManager(name),
  );
  const child = childrenOf(pid).find((each) => !isUtilityName(programNameOf(each)));
  return isLauncher && child !== undefined ? behindLaunchers(child) : pid;
}

/** Returns what users call a process, such as "npm" or "gunicorn". Its arguments may hold secrets. */
export function programNameOf(pid: number): string {
  const names = namesIn(commandLineOf(pid));
  const known = names.find((name) => isManager(name) || serverNamed(name, SERVER_READERS));
  return known ?? names.at(-1) ?? executableOf(pid);
}

/** Returns the script or module that an interpreter runs, and then the program itself. */
function namesIn([program, ...args]: readonly string[]): string[] {
  const scriptPath = args[0]?.includes('/') ? args[0] : undefined;
  const script = args[0] === '-m' ? args[1] : scriptPath;
  return [script, program].flatMap((path) =>
    path === undefined ? [] : posix.basename(path).replace(/(\.[cm]?js|:)$/, ''),
  );
}

/** Returns the advice that fits the servers which run in a pod. */
export async function remediesFor({ containers }: Pod): Promise<Remedies> {
  const readers: (ServerReader | undefined)[] = [];
  for (const { running } of containers) {
    // The deepest process is the server, and those above it may be launchers in another language.
    for (const pid of processTreeOf(await running?.pid()).toReversed())
      if (!isInit(programNameOf(pid)) && !isManager(programNameOf(pid)))
        readers.push(await readerOf(pid));
    readers.push(readerNamed(namesIn(running?.command ?? [])));
  }
  const first = (key: keyof Remedies) => readers.map((each) => each?.remedies?.[key]).find(Boolean);
  return {
    stopping: first('stopping'),
    grpc: first('grpc'),
    websocket: first('websocket'),
    probes: first('probes'),
  };
}

function readerNamed(names: readonly string[]): ServerReader | undefined {
  return names.map((name) => serverNamed(name, SERVER_READERS)).find(Boolean);
}

async function readerOf(pid: number): Promise<ServerReader | undefined> {
  const named = readerNamed([...namesIn(commandLineOf(pid)), executableOf(pid)]);
  const program = named ? undefined : await open(`/proc/${pid}/exe`).catch(() => undefined);
  const start = await program?.read(Buffer.alloc(PAGE_BYTES)).finally(() => program.close());
  return (
    named ??
    SERVER_READERS.find(({ programMark }) => programMark && start?.buffer.includes(programMark))
  );
}
