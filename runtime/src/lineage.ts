// NODE_OPTIONS loads the runtime into launchers, the application and its children alike. The main
// process is the highest one that serves, so each process tells its descendants what it is.
import { ChildProcess } from 'node:child_process';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { isCalledByTool, whenOnlyWaiting } from './launcher.ts';
import { DEFAULT_PROBE_PORT } from './options.ts';
import { sharedInstance } from './shared-instance.ts';

/** Names the socket of each ancestor that has the runtime, the highest first. */
const VARIABLE = 'SEATRIAL_ANCESTORS';

/** What a process tells its descendants, as one line of JSON whenever it changes. */
interface Standing {
  readonly role: 'starting' | 'launcher' | 'serving';
  readonly probePort: string;
  readonly stopsDescendants?: boolean;
}

export class Lineage {
  readonly #ancestorNames = process.env[VARIABLE]?.split(',').filter(Boolean) ?? [];
  /** An ancestor that has not answered yet has no standing. */
  readonly #ancestors = new Map<string, Standing | undefined>();
  readonly #descendants = new Set<Socket>();
  #name: string | undefined;
  #standing: Standing = {
    role: 'starting',
    probePort: process.env['SEATRIAL_PROBE_PORT']?.trim() || String(DEFAULT_PROBE_PORT),
  };
  #isTool = true;

  constructor() {
    // Every asynchronous way to start a process ends here, even with an `env` of its own. A process
    // that waits in `spawnSync` cannot serve meanwhile, so it has nothing to tell.
    const apply = (spawn: () => unknown, child: unknown, args: { envPairs?: string[] }[]) => {
      const [options] = args;
      if (this.#standing.role === 'starting') this.#isTool &&= isCalledByTool(apply);
      if (Array.isArray(options?.envPairs))
        options.envPairs = [
          ...options.envPairs.filter((pair) => !pair.startsWith(`${VARIABLE}=`)),
          `${VARIABLE}=${[...this.#ancestorNames, (this.#name ??= this.#open())].join(',')}`,
        ];
      return Reflect.apply(spawn, child, args);
    };
    const { prototype } = ChildProcess;
    Reflect.set(prototype, 'spawn', new Proxy(Reflect.get(prototype, 'spawn'), { apply }));
  }

  /** Begins to hear from the ancestors. */
  follow(onChange: () => void, onStop: () => void): void {
    for (const name of this.#ancestorNames) {
      this.#ancestors.set(name, undefined);
      let received = '';
      const onData = (data: string) => {
        const lines = (received + data).split('\n');
        received = lines.pop() ?? '';
        for (const line of lines) this.#ancestors.set(name, JSON.parse(line));
        if (this.#ancestors.get(name)?.stopsDescendants) onStop();
        onChange();
      };
      const onClose = () => {
        // The orphan of a server must not pass the probes in its place.
        if (this.#ancestors.get(name)?.role !== 'serving') this.#ancestors.delete(name);
        onChange();
      };
      const socket = connect(addressOf(name)).setEncoding('utf8').unref();
      socket.on('data', onData).on('error', ignore).on('close', onClose);
    }
  }

  /** Returns what keeps this process from answering on a probe port, if anything does. */
  rivalFor(probePort: number | false): 'serving' | 'starting' | 'unheard' | undefined {
    const standings = [...this.#ancestors.values()];
    const rivals = standings.filter((each) => each?.probePort === String(probePort));
    if (rivals.some((each) => each?.role === 'serving')) return 'serving';
    if (standings.includes(undefined)) return 'unheard';
    return rivals.some((each) => each?.role === 'starting') ? 'starting' : undefined;
  }

  claim(probePort: number | false): void {
    if (this.#standing.role !== 'serving' || this.#standing.probePort !== String(probePort))
      this.#tell({ role: 'serving', probePort: String(probePort) });
  }

  /** Has each descendant that serves with the runtime shut down. */
  stopDescendants(): void {
    if (!this.#standing.stopsDescendants) this.#tell({ stopsDescendants: true });
  }

  #tell(news: Partial<Standing>): void {
    this.#standing = { ...this.#standing, ...news };
    for (const socket of this.#descendants) socket.write(`${JSON.stringify(this.#standing)}\n`);
  }

  #open(): string {
    const name = `seatrial-${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
    const server = createServer((socket) => this.#greet(socket)).on('error', ignore);
    try {
      server.listen({ path: addressOf(name), exclusive: true }).unref();
      process.on('exit', () => server.close());
    } catch {
      // Node's permission model may forbid it. Then the first process to serve has the probe port.
    }
    return name;
  }

  #greet(socket: Socket): void {
    this.#descendants.add(socket.unref().resume());
    socket.on('error', ignore).on('close', () => this.#descendants.delete(socket));
    const standAside = () => {
      if (this.#standing.role === 'starting') this.#tell({ role: 'launcher' });
    };
    if (isMainThread && this.#standing.role === 'starting') {
      if (this.#isTool) standAside();
      else
        whenOnlyWaiting(standAside, () => socket.destroyed || this.#standing.role !== 'starting');
    }
    this.#tell({});
  }
}

export const lineage = () => sharedInstance('lineage', () => new Lineage());

const ignore = () => undefined;

/** Linux has sockets with no file, which also work on a read-only file system. */
function addressOf(name: string): string {
  if (process.platform === 'linux') return `\0${name}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : join(tmpdir(), name);
}
