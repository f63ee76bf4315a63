// Everything here reads Linux's /proc, and finds nothing on other systems.
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIPv4, SocketAddress } from 'node:net';
import { constants, endianness } from 'node:os';
import { posix } from 'node:path';

const LISTENING = '0A';

export function canSeeProcesses(): boolean {
  return existsSync(`/proc/self/task/${process.pid}/children`);
}

/** A process can end at any moment, and its entries go with it. */
function ifAlive<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

export function textOfProcess(pid: number | undefined, entry: string): string {
  return ifAlive(() => readFileSync(`/proc/${pid}/${entry}`, 'utf8'), '');
}

export function childrenOf(pid: number | undefined): number[] {
  return ifAlive(() => readdirSync(`/proc/${pid}/task`), [])
    .flatMap((thread) => textOfProcess(pid, `task/${thread}/children`).split(' '))
    .filter(Boolean)
    .map(Number);
}

/** Returns a process and its descendants, each before its children. */
export function processTreeOf(pid: number | undefined): number[] {
  return pid === undefined ? [] : [pid, ...childrenOf(pid).flatMap(processTreeOf)];
}

/** Returns the words of a process's command line, or of the title that it has given itself. */
export function commandLineOf(pid: number): string[] {
  return textOfProcess(pid, 'cmdline').split(/[\0 ]/).filter(Boolean);
}

export function executableOf(pid: number): string {
  return posix.basename(ifAlive(() => readlinkSync(`/proc/${pid}/exe`), ''));
}

export interface SignalState {
  /** Whether the process is PID 1 of its namespace, which the kernel shields from default actions. */
  readonly isInit: boolean;
  readonly isHandled: boolean;
  readonly isIgnored: boolean;
  /** Whether any signal waits for the process that a launcher could have passed on to it. */
  readonly hasPending: boolean;
}

/** Returns how a process stands towards a signal, such as "SIGTERM", or `undefined` if it has gone. */
export function signalStateOf(pid: number, signal: string): SignalState | undefined {
  const status = textOfProcess(pid, 'status');
  if (status === '' || /^State:\s*Z/m.test(status)) return undefined;
  const mask = (name: string) =>
    BigInt(`0x${new RegExp(`^${name}:\\s*(\\w+)`, 'm').exec(status)?.[1] ?? 0}`);
  const numbers: Readonly<Record<string, number>> = constants.signals;
  const bit = (name: string) => 1n << BigInt((numbers[name] ?? 1) - 1);
  // The kernel sends SIGKILL to each process of a container whose first one has exited.
  const notPassedOn = bit('SIGCHLD') | bit('SIGSTOP') | bit('SIGKILL');
  return {
    isInit: /^NSpid:.*\s1$/m.test(status),
    // A process that blocks a signal reads it with sigwait or signalfd.
    isHandled: ((mask('SigCgt') | mask('SigBlk')) & bit(signal)) !== 0n,
    isIgnored: (mask('SigIgn') & bit(signal)) !== 0n,
    hasPending: ((mask('ShdPnd') | mask('SigPnd')) & ~notPassedOn) !== 0n,
  };
}

export interface Listener {
  readonly host: string;
  readonly port: number;
  readonly inode: string;
}

/** Returns every listening TCP socket in the network namespace of a process. */
export async function listenersInNetworkOf(pid: number): Promise<Listener[]> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/${pid}/net/${name}`, 'latin1').catch(() => '')),
  );
  return (tables.join('').match(new RegExp(`^.*:0000 ${LISTENING} .*`, 'gm')) ?? []).map((row) => {
    const columns = row.trim().split(/ +/);
    const [address = '', port = ''] = columns[1]?.split(':') ?? [];
    return { host: hostOf(address), port: Number.parseInt(port, 16), inode: columns[9] ?? '' };
  });
}

/** The kernel prints an address as 32-bit numbers, in the machine's own order of bytes. */
function hostOf(hexadecimal: string): string {
  const bytes = Buffer.from(hexadecimal, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  if (bytes.length === 4) return bytes.join('.');
  const written = bytes.toString('hex').replaceAll(/.{4}(?!$)/g, '$&:');
  const { address } = new SocketAddress({ address: written, family: 'ipv6' });
  const unmapped = address.replace('::ffff:', '');
  return isIPv4(unmapped) ? unmapped : address;
}

/** Returns the listening sockets that these processes hold, in the order of the processes. */
export async function listenersHeldBy(
  pids: readonly number[],
): Promise<(Listener & { pid: number })[]> {
  const [first] = pids;
  const listeners = first === undefined ? [] : await listenersInNetworkOf(first);
  return pids.flatMap((pid) => {
    const held = new Set(
      ifAlive(() => readdirSync(`/proc/${pid}/fd`), []).map((descriptor) =>
        ifAlive(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`), ''),
      ),
    );
    return listeners.flatMap((each) =>
      held.has(`socket:[${each.inode}]`) ? { ...each, pid } : [],
    );
  });
}

export async function portsHeldBy(pids: readonly number[]): Promise<number[]> {
  return (await listenersHeldBy(pids)).map(({ port }) => port);
}

/** Returns the range from which the kernel picks a port for a server that asks for any. */
export function ephemeralPorts(): [least: number, most: number] {
  const range = ifAlive(() => readFileSync('/proc/sys/net/ipv4/ip_local_port_range', 'utf8'), '');
  const [least = 49_152, most = 65_535] = range.match(/\d+/g)?.map(Number) ?? [];
  return [least, most];
}
