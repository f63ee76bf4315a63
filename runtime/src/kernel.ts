// What Linux knows of this process's TCP sockets and Node does not. Other systems show nothing.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

const LISTEN = '0A';
/** The states in which this end has not closed. In the others its FIN counts as one unsent byte. */
const OPEN = new Set(['01', '08']);
/** The inode of a socket that has been closed, and that the kernel is still emptying. */
const ORPHAN = '0';
/** A peer that has ignored this many retransmissions, which take some seconds, has gone. */
const RETRIES_OF_THE_GONE = 5;

interface TcpSocket {
  readonly port: number;
  readonly state: string;
  readonly unsent: number;
  readonly retries: number;
  readonly inode: string;
}

/** Counts the connections to these ports whose client has yet to take what was written. */
export function countUndelivered(ports: ReadonlySet<number>): number {
  if (ports.size === 0) return 0;
  const sending = tcpSockets().filter(
    ({ port, state, unsent, retries }) =>
      ports.has(port) &&
      state !== LISTEN &&
      unsent > (OPEN.has(state) ? 0 : 1) &&
      retries < RETRIES_OF_THE_GONE,
  );
  if (sending.length === 0) return 0;
  const own = ownInodes().add(ORPHAN);
  return sending.filter(({ inode }) => own.has(inode)).length;
}

/** Returns the ports on which any thread of this process listens, and how many connections they have. */
export function listeningPorts(exceptPort: number | undefined) {
  const own = ownInodes();
  const sockets = tcpSockets().filter(({ inode, port }) => own.has(inode) && port !== exceptPort);
  const ports = new Set(sockets.filter(({ state }) => state === LISTEN).map(({ port }) => port));
  const accepted = sockets.filter(({ state, port }) => OPEN.has(state) && ports.has(port));
  return { ports, connections: accepted.length };
}

function tcpSockets(): TcpSocket[] {
  return ['tcp', 'tcp6']
    .flatMap((table) =>
      orElse(() => readFileSync(`/proc/self/net/${table}`, 'latin1'), '')
        .split('\n')
        .slice(1, -1),
    )
    .map((line) => {
      const [, local = '', , state = '', queues = '', , retries = '', , , inode = ''] = line
        .trim()
        .split(/ +/);
      const port = Number.parseInt(local.slice(-4), 16);
      return {
        port,
        state,
        inode,
        unsent: Number.parseInt(queues, 16),
        retries: Number.parseInt(retries, 16),
      };
    });
}

function ownInodes(): Set<string> {
  const targets = orElse(() => readdirSync('/proc/self/fd'), []).map((descriptor) =>
    orElse(() => readlinkSync(`/proc/self/fd/${descriptor}`), ''),
  );
  return new Set(targets.flatMap((target) => /^socket:\[(\d+)\]$/.exec(target)?.[1] ?? []));
}

function orElse<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
