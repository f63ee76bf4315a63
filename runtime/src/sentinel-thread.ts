// Runs on a thread of its own, so that it goes on while the main one is busy or stuck.
import { createServer } from 'node:http';
import { parentPort, workerData } from 'node:worker_threads';
import { logJson, safely } from './log.ts';
import { formatMetrics, METRICS_TYPE, metricsOf } from './metrics.ts';
import { answerProbe } from './probes.ts';
import type { SentinelOrder, SentinelReport } from './sentinel.ts';
import type { Vitals } from './vitals.ts';

const vitals: Vitals = workerData;
const report = (message: SentinelReport) => parentPort?.postMessage(message, []);

const server = createServer(({ url = '' }, response) => {
  const isMetrics = url.split('?', 1)[0] === '/metrics';
  const { status, body } = isMetrics
    ? { status: 200, body: formatMetrics(metricsOf(vitals)) }
    : (answerProbe(url, vitals) ?? { status: 404, body: 'not found\n' });
  response.writeHead(status, { 'Content-Type': isMetrics ? METRICS_TYPE : 'text/plain' }).end(body);
});
const RETRY_MS = 250;
let wantedPort: number | false = false;
let retry: NodeJS.Timeout | undefined;

server.on('error', ({ message, code }: NodeJS.ErrnoException) => {
  if (!retry) report({ error: message });
  // Whoever has the port may be a child that is about to give way, or a process that is stopping.
  if (code === 'EADDRINUSE' && wantedPort !== false)
    retry = setTimeout(() => server.listen(wantedPort), RETRY_MS);
});
server.on('listening', () => {
  const address = server.address();
  if (typeof address === 'object' && address) report({ port: address.port });
});

parentPort?.on('message', (order: SentinelOrder) => {
  if ('listenOn' in order) listen(order.listenOn);
  else setTimeout(() => void endProcess(order.isLogged), order.exitAfterMs);
});

function listen(port: number | false): void {
  clearTimeout(retry);
  [wantedPort, retry] = [port, undefined];
  if (server.listening) server.close().closeAllConnections();
  if (port !== false) server.listen(port);
}

/** PID 1 ignores its own SIGKILL, but the inspector can interrupt a main thread that is stuck in JavaScript. */
async function endProcess(isLogged: boolean): Promise<void> {
  safely(isLogged && logJson)({
    level: 'error',
    message: 'the event loop is stuck at the deadline',
  });
  try {
    const { Session } = await import('node:inspector');
    const session = new Session();
    session.connectToMainThread();
    session.post('Runtime.evaluate', { expression: 'process.reallyExit(1)' });
  } catch {
    // A Node without the inspector is left to the SIGKILL.
  }
  setTimeout(() => process.kill(process.pid, 'SIGKILL'), 1000);
}
