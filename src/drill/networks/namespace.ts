import { type ChildProcess, spawn } from 'node:child_process';
import { connect, Socket } from 'node:net';
import { runProgram } from '../../base/program.ts';
import { listenersInNetworkOf } from '../processes/procfs.ts';
import { type Address, bridge, type FromBridge, type ToBridge } from './bridge.ts';
import type { PodNetwork } from './network.ts';

/** A new namespace has its loopback down. Perl makes the same system call where `ip` is missing. */
const SET_UP = `
{ PATH=$PATH:/usr/sbin:/sbin ip link set lo up ||
  perl -e 'socket(S, 2, 2, 0) and ioctl(S, 0x8914, $r = pack("a16 s x22", "lo", 0x41)) or exit 1'
} || exit 1
echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start
exec "$@"`;

const WAYS = [
  { unshare: [], nsenter: [] },
  {
    unshare: ['--user', '--map-current-user', '--keep-caps'],
    nsenter: ['--user', '--preserve-credentials'],
  },
] as const;

/** The options with which this user can make a network namespace, and enter it. */
export type NamespaceWay = (typeof WAYS)[number];

export async function findNamespaceWay(cwd: string): Promise<NamespaceWay | undefined> {
  for (const way of WAYS) {
    const tried = await runProgram('unshare', unshareArgs(way, ['nsenter', '--version']), { cwd });
    if (tried.type === 'done') return way;
  }
  return undefined;
}

function unshareArgs({ unshare }: NamespaceWay, command: readonly string[]): string[] {
  return [...unshare, '--net', '--', '/bin/sh', '-c', SET_UP, 'sh', ...command];
}

/** A network of one pod's own, in which whatever listens on this machine's loopback is reachable too. */
export class Namespace implements PodNetwork {
  readonly prefix: readonly string[];
  readonly #bridge: ChildProcess;
  readonly #dialling = new Map<number, (outcome: Socket | Error) => void>();
  readonly #forwarded = new Set<Socket>();
  #lastId = 0;

  private constructor(
    way: NamespaceWay,
    readonly ports: ReadonlyMap<number, number>,
  ) {
    const program = [process.execPath, '-e', `(${bridge.toString()})()`];
    this.#bridge = spawn('unshare', unshareArgs(way, program), {
      env: { PATH: process.env['PATH'] },
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#bridge.on('error', () => undefined);
    this.#bridge.on('message', (message: FromBridge, handle) => this.#receive(message, handle));
    this.prefix = ['nsenter', `--target=${this.#bridge.pid}`, ...way.nsenter, '--net', '--'];
  }

  /** @param ports The pod's own ports, which are left free for it. */
  static async open(way: NamespaceWay, ports: ReadonlyMap<number, number>): Promise<Namespace> {
    const own = new Set([...ports.keys(), ...ports.values()]);
    const addresses = (await listenersInNetworkOf(process.pid))
      .filter(({ port }) => !own.has(port))
      .flatMap(({ host, port }) => loopbackHostsOf(host).map((each) => ({ host: each, port })));
    const namespace = new Namespace(way, ports);
    await new Promise((resolve, reject) => {
      const failed = () => reject(new Error('The network namespace of a pod could not be set up.'));
      namespace.#bridge.once('message', resolve).once('close', failed);
      namespace.#send({ type: 'offer', addresses });
    });
    return namespace;
  }

  connect(port: number, hosts: readonly string[]): Promise<Socket> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#dialling.set(id, (outcome) =>
        outcome instanceof Socket ? resolve(outcome) : reject(outcome),
      );
      if (this.#bridge.connected) this.#send({ type: 'dial', id, port, hosts });
      else this.#receive({ type: 'dialled', id });
    });
  }

  release(): void {
    this.#bridge.kill('SIGKILL');
    if (this.#bridge.connected) this.#bridge.disconnect();
    for (const id of this.#dialling.keys()) this.#receive({ type: 'dialled', id });
    for (const socket of this.#forwarded) socket.destroy();
  }

  #send(message: ToBridge): void {
    this.#bridge.send(message, () => undefined);
  }

  #receive(message: FromBridge, handle?: unknown): void {
    const socket = handle instanceof Socket ? handle.on('error', () => undefined) : undefined;
    if (message.type === 'called' && socket) this.#forward(socket, message.address);
    if (message.type !== 'dialled') return;
    const { id, code = 'ECONNREFUSED' } = message;
    this.#dialling.get(id)?.(socket ?? Object.assign(new Error(code), { code }));
    this.#dialling.delete(id);
  }

  #forward(inner: Socket, address: Address): void {
    const outer = connect(address);
    for (const [from, to] of [
      [inner, outer],
      [outer, inner],
    ] as const) {
      this.#forwarded.add(from);
      from.allowHalfOpen = true;
      from.setNoDelay(true).pipe(to);
      from.on('error', () => to.destroy()).on('close', () => this.#forwarded.delete(from));
    }
  }
}

function loopbackHostsOf(host: string): string[] {
  if (host === '::') return ['127.0.0.1', '::1'];
  if (host === '0.0.0.0') return ['127.0.0.1'];
  return host === '::1' || host.startsWith('127.') ? [host] : [];
}
