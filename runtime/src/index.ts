import type { Server } from 'node:net';
import { type Options, usageError } from './options.ts';
import { lifecycle, type Runtime } from './runtime.ts';
import { isHttpServer } from './traffic.ts';

export type { Log, LogEntry } from './log.ts';
export type { PromClient } from './metrics.ts';
export type { Check, Options } from './options.ts';
export type { Runtime } from './runtime.ts';
export type { Hook } from './shutdown.ts';
export type { Phase } from './vitals.ts';

/**
 * Makes an HTTP, HTTPS or HTTP/2 server stop without losing a request, and gives it probes, a limit
 * and metrics. Call it once for each server, before or just after `listen`.
 *
 * @throws TypeError If an option or a SEATRIAL_ variable is wrong.
 * @example
 * const runtime = graceful(app.listen(8080), { concurrency: 10, checks: { db: () => pool.query('select 1') } });
 * runtime.onShutdown(() => pool.end());
 */
export function graceful(server: Server, options: Options = {}): Runtime {
  if (!isHttpServer(server))
    throw usageError(
      "graceful() takes a server of node:http, https or http2: what Express's listen() gives, or Fastify's `app.server`.",
    );
  return lifecycle(options).serve(server);
}

/**
 * For the primary of `node:cluster`, whose workers each call `graceful`. It passes the stop signal
 * on, waits for them, and answers the probes for all.
 *
 * @throws TypeError If an option or a SEATRIAL_ variable is wrong.
 * @example
 * if (cluster.isPrimary) {
 *   gracefulCluster();
 *   cluster.fork();
 * } else graceful(app.listen(8080));
 */
export function gracefulCluster(options: Options = {}): Runtime {
  return lifecycle(options).supervise();
}
