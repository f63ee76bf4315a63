// The preload for `node --import seatrial-runtime/auto app.js`. NODE_OPTIONS also loads it into
// npm and one-off scripts, so it does nothing until a server listens or a cluster forks.
import cluster from 'node:cluster';
import { Server } from 'node:net';
import { isMainThread } from 'node:worker_threads';
import { messageOf } from './log.ts';
import { type Lifecycle, lifecycle } from './runtime.ts';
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

if (isMainThread) {
  if (process.pid === 1) process.on('SIGTERM', noteMissedSignal);
  cluster.once('fork', () => start().supervise());
  Server.prototype.listen = new Proxy(Reflect.get(Server.prototype, 'listen'), {
    apply(listen, server: unknown, args: unknown[]) {
      // Waits a tick, so that the SEATRIAL_ variables are validated together with the options of
      // `graceful(app.listen(), options)`.
      if (isHttpServer(server)) process.nextTick(() => start().serve(server));
      return Reflect.apply(listen, server, args);
    },
  });
}
