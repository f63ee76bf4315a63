// The preload for `node --import seatrial-runtime/auto app.js`. NODE_OPTIONS also loads it into
// npm and one-off scripts, so until a server listens or a cluster forks it only notes what is spawned.
import cluster from 'node:cluster';
import { Server } from 'node:net';
import { isMainThread } from 'node:worker_threads';
import { endWhenReleased } from './leftovers.ts';
import { lineage } from './lineage.ts';
import { messageOf } from './log.ts';
import { type Lifecycle, lifecycle } from './runtime.ts';
import { threads } from './threads.ts';
import { isHttpServer } from './traffic.ts';

let hasMissedSignal = false;

/** PID 1 ignores a signal with no handler, so a pod that is still starting would need SIGKILL. */
function noteMissedSignal(): void {
  hasMissedSignal ||= process.listenerCount('SIGTERM') === 1;
}

function start(): Lifecycle {
  try {
    const runtime = lifecycle();
    process.off('SIGTERM', noteMissedSignal);
    if (hasMissedSignal) setImmediate(() => runtime.stop());
    return runtime;
  } catch (error) {
    console.error(messageOf(error));
    return process.exit(1);
  }
}

lineage();
// Only the main thread hears signals, so it needs the runtime even if the server is in another.
threads().onServer = () => void start();
if (isMainThread) {
  if (process.pid === 1) process.on('SIGTERM', noteMissedSignal);
  cluster.once('fork', () => start().supervise());
  endWhenReleased();
}
Server.prototype.listen = new Proxy(Reflect.get(Server.prototype, 'listen'), {
  apply(listen, server: unknown, args: unknown[]) {
    if (!isMainThread && isHttpServer(server)) threads().announce();
    // Waits a tick, so that the SEATRIAL_ variables are validated together with the options of
    // `graceful(app.listen(), options)`.
    if (isHttpServer(server)) process.nextTick(() => start().serve(server));
    return Reflect.apply(listen, server, args);
  },
});
