// `node --import seatrial-runtime/auto app.js`. Through NODE_OPTIONS it is loaded into every Node process,
// npm and one-off scripts too, so it does nothing until a server listens or a cluster forks.
import cluster from 'node:cluster';
import { Server } from 'node:net';
import { isMainThread } from 'node:worker_threads';
import { messageOf } from './log.ts';
import { settingsOf } from './options.ts';
import { lifecycle } from './runtime.ts';
import { isHttpServer } from './traffic.ts';

/** PID 1 ignores a signal that has no handler, so a pod that is still starting would have to be killed. */
function exitIfUnhandled(): void {
  if (process.listenerCount('SIGTERM') === 1) process.exit(0);
}

function start() {
  process.off('SIGTERM', exitIfUnhandled);
  return lifecycle();
}

if (isMainThread) {
  try {
    settingsOf({}, process.env);
  } catch (error) {
    console.error(messageOf(error));
    process.exit(1);
  }
  if (process.pid === 1) process.on('SIGTERM', exitIfUnhandled);
  cluster.once('fork', () => start().supervise());
  Server.prototype.listen = new Proxy(Reflect.get(Server.prototype, 'listen'), {
    apply(listen, server: unknown, args: unknown[]) {
      if (isHttpServer(server)) start().serve(server);
      return Reflect.apply(listen, server, args);
    },
  });
}
