// `node --import seatrial-runtime/auto app.js`. Through NODE_OPTIONS it is loaded into every Node process,
// npm and one-off scripts too, so it does nothing until a server listens or a cluster forks.
import cluster from 'node:cluster';
import { Server } from 'node:net';
import { isMainThread } from 'node:worker_threads';
import { messageOf } from './log.ts';
import { type Lifecycle, lifecycle } from './runtime.ts';
import { isHttpServer } from './traffic.ts';

let hasMissedSignal = false;

/** PID 1 ignores a signal that has no handler, so a pod that was still starting would have to be killed. */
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
      // A tick later, so that the variables are judged with the options of `graceful(app.listen(), options)`.
      if (isHttpServer(server)) process.nextTick(() => start().serve(server));
      return Reflect.apply(listen, server, args);
    },
  });
}
