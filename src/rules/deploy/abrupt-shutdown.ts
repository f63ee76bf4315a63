import type {
  InspectedContainer,
  InspectedContainers,
  InspectedUnit,
} from '../../inventory/containers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { imageMarks, mayBeStoppedByHook, subjectOf } from '../containers.ts';
import { defineRule, mark, type Mark, type Report, type Severity } from '../rule.ts';
import { applicationsIn, isLeftToInit, mayGetSignal } from './applications.ts';
import { delaySecondsFor } from './drain-delay.ts';
import { faultReport, shutdownFaultsIn } from './shutdown-faults.ts';

/** After a sleep this long, the requests that had begun before the pod left its Service have ended. */
const LONG_SLEEP_SECONDS = 10;

export const abruptShutdown = defineRule({
  id: 'abrupt-shutdown',
  operation: 'deploy',
  stake: 'requests',
  scope: 'built',
  needs: ['image', 'source'],
  breaks: 'pod-stops',
  severities: ['warning', 'advice'],
  what: "A server or a queue's worker exits as soon as it is signalled, by its handler or by its settings. It is advice if a server closes without first retiring kept-alive connections, or if there is none and an init lets the signal end the process. It is advice too for a proxy that first sleeps long enough to lose only kept-alive connections.",
  why: 'Exiting cuts every request in flight. `server.close()` waits for those, but destroys idle connections just as their clients reuse them, and a preStop sleep does not help: open connections outlive the endpoint. Only `Connection: close` moves clients away without loss.',
  example: `
  # Dockerfile
  FROM node:22-slim
  COPY server.js .
  CMD ["node", "server.js"]
  # server.js
  const server = require('node:http').createServer().listen(8080);
  process.on('SIGTERM', () => {
-   process.exit(0);
+   server.prependListener('request', (_, response) => response.setHeader('Connection', 'close'));
+   setTimeout(() => server.close(), 5000);
  });`,
  fix: {
    note: 'The delay must be longer than the time that proxies take to learn that the pod is stopping.',
  },

  *check(unit) {
    yield* reportsOnHandlers(unit.images);
    yield* reportsOnSettings(unit);
  },
});

function* reportsOnSettings({ images, inventory }: InspectedUnit): Iterable<Report> {
  for (const { inspected, program, fault } of shutdownFaultsIn(images)) {
    if (fault.type !== 'cuts-work' && fault.type !== 'resets-idle') continue;
    if (program.reader?.role === 'proxy' && sleepsLong(inspected, inventory)) {
      const outcome = 'connections that are still open after its sleep are cut';
      yield faultReport(inspected, { ...fault, outcome }, 'advice');
    } else yield faultReport(inspected, fault, fault.type === 'cuts-work' ? 'warning' : 'advice');
  }
}

function sleepsLong({ workload, container }: InspectedContainer, inventory: Inventory): boolean {
  const seconds = container?.preStop?.sleepSeconds ?? 0;
  return (
    workload !== undefined &&
    seconds >= Math.max(LONG_SLEEP_SECONDS, delaySecondsFor(workload, inventory))
  );
}

function* reportsOnHandlers(images: InspectedContainers): Iterable<Report> {
  for (const application of applicationsIn(images)) {
    const { inspected, handler } = application;
    const { listens, takesJobs, exitsAt, closesAt, retiresConnections, speaksHttp } = handler;
    if (!(listens || takesJobs) || !mayGetSignal(application) || mayBeStoppedByHook(inspected))
      continue;
    const report = (severity: Severity, outcome: string, cause: Mark): Report => ({
      severity,
      object: inspected.object,
      message: `When ${subjectOf(inspected)} is stopped, ${outcome}.`,
      marks: [cause, ...imageMarks(inspected)],
      help: `on the signal, ${handler.help}`,
    });
    const cutsRequests = `it exits in the middle of ${listens ? 'its requests' : 'a job'}`;
    if (exitsAt) {
      yield report('warning', cutsRequests, mark(exitsAt, 'runs as soon as the signal arrives'));
    } else if (isLeftToInit(application)) {
      const cause = mark(handler.at, 'has no handler, so the signal ends it at once');
      yield report('advice', cutsRequests, cause);
    } else if (closesAt && speaksHttp && !retiresConnections) {
      const cause = mark(closesAt, 'closes kept-alive connections without notice');
      yield report('advice', 'clients that reuse a connection just then are reset', cause);
    }
  }
}
