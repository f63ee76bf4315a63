import { count } from '../../base/words.ts';
import { isImpatient, type Probe, type ProbeTiming, secondsToFail } from '../../kube/pods/probe.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { workerPoolsOf } from '../../servers/program.ts';
import type { PoolRoute, WorkerPool } from '../../servers/worker-pool.ts';
import { defineRule, mark, type Mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';

/** A probe that waits this long fails only once most users have given up too. */
const PATIENT_SECONDS = 30;

export const probeSharesWorkers = defineRule({
  id: 'probe-shares-workers',
  operation: 'peak',
  stake: 'uptime',
  scope: 'pooled',
  needs: ['image', 'source', 'application', 'probes'],
  mightFire: ({ isLongRunning, pod }) =>
    isLongRunning &&
    pod.containers.some(
      ({ liveness, readiness }) =>
        (liveness && liveness.handler?.type !== 'tcp' && liveness.handler?.type !== 'grpc') ||
        (readiness && isImpatient(readiness)),
    ),
  adviceIsRisk: {
    reason: "The liveness probe waits behind users' requests, though it has a long timeout",
    remedy: 'Probe something that needs no worker, if a queue can get that long',
  },
  severities: ['warning', 'advice'],
  what: "The liveness probe is answered by the bounded pool of workers that serves traffic. That is php-fpm, gunicorn's sync and gthread workers, uWSGI or puma, asked directly or through nginx in any container of the pod. It is also FastAPI's threads, if the probe's handler and a route that does slow work are both a plain `def`. A readiness probe counts too if it gives up sooner than the default of 21 s, in a workload that may have several pods. It is advice if the liveness timeout is 30 s or more, and readiness is no quicker than that default.",
  why: 'When every worker is busy, the probe waits in the same queue as the users. Once that wait passes its timeout, a pod that is only busy is killed. Its load moves to the others, which are killed in turn.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            livenessProbe:
              exec:
-               command: [cgi-fcgi, -bind, -connect, "127.0.0.1:9000"]
+               command: [cgi-fcgi, -bind, -connect, "127.0.0.1:9001"]
  # Dockerfile
  FROM php:8.3-fpm
+ RUN echo 'pm.status_listen = 127.0.0.1:9001' >> /usr/local/etc/php-fpm.d/www.conf`,
  fix: {
    safety: 'unsafe',
    note: 'For php-fpm, `seatrial fix` adds a second pool. A status listener (PHP 8) or a second pool always answers, and so says nothing about a main pool that is stuck. Move the readiness probe too: on the main pool it fails in every pod at once, and the Service refuses all new connections. A bounded queue in front of the pool that keeps one worker free, as HAProxy can, lets both probes stay and still notice a stuck pool.',
  },

  *check({ inventory, images }) {
    for (const workload of inventory.workloads) {
      for (const container of workload.pod.containers) {
        const { liveness, readiness, name } = container;
        const route = images.sharedRoutes.get(container);
        if (!liveness || !route) {
          const queued = images.sharedReadinessRoutes.get(container);
          // One pod that turns unready passes its load to no other.
          if (!readiness || !queued || inventory.scaleOf(workload).ceiling === 1) continue;
          // The finding about a liveness probe already tells of the same queue.
          if (!workload.pod.containers.some((each) => images.sharedRoutes.has(each)))
            yield readinessReport(workload, readiness, queued);
          continue;
        }
        const { pool } = route;
        const isPatient =
          (liveness.timing?.timeoutSeconds ?? 0) >= PATIENT_SECONDS &&
          !(readiness && isImpatient(readiness));
        yield {
          severity: isPatient ? 'advice' : 'warning',
          object: workload.object,
          message: `At a peak, container ${name} of ${nameOf(workload)} is killed for being busy: its liveness probe waits behind users' requests.`,
          marks: marksOf(liveness, route),
          ...(liveness.timing && { detail: onsetOf(pool, liveness.timing) }),
          help:
            pool.probeRemedy?.help ??
            'probe something that needs no worker, such as the TCP port, for liveness and readiness',
          fix: pool.probeRemedy?.fix({
            pod: workload.pod,
            liveness,
            route,
            pools: workerPoolsOf(images.programsOf(workload.pod)),
          }),
        };
      }
    }
  },
});

function readinessReport(workload: Workload, readiness: Probe, route: PoolRoute): Report {
  const { timing } = readiness;
  return {
    severity: 'warning',
    object: workload.object,
    message: `At a peak, the pods of ${nameOf(workload)} turn unready one after another: their readiness probe waits behind users' requests.`,
    marks: marksOf(readiness, route),
    ...(timing && {
      detail: `Once the wait in the queue passes ${timing.timeoutSeconds} s, the pod loses its traffic ${secondsToFail(timing).earliest} s later, and the others must take it.`,
    }),
    help: 'probe something that needs no worker, such as the TCP port, or raise timeoutSeconds and failureThreshold until the probe outlasts a burst',
  };
}

function marksOf(probe: Probe, { pool, passes }: PoolRoute): [Mark, ...Mark[]] {
  const capacity = pool.workers
    ? count(pool.workers.value, 'request')
    : 'a fixed number of requests';
  return [
    mark(probe.field, `is answered by ${pool.title}`),
    ...passes.map(({ at, proxy }) => mark(at, `${proxy} passes the probe on`)),
    mark(pool.at, `takes ${capacity} at a time`),
  ];
}

/** Each round of workers ahead of the probe costs it one request's time. */
function onsetOf({ workers }: WorkerPool, timing: ProbeTiming): string {
  const { timeoutSeconds } = timing;
  const restart = `the container is restarted ${secondsToFail(timing).earliest} s later`;
  if (!workers) return `Once the wait in the queue passes ${timeoutSeconds} s, ${restart}.`;
  const onset = workers.value * (1 + timeoutSeconds);
  return `From ${count(workers.value, 'concurrent request')} in a pod, the probe queues. If a request takes 1 s, it passes its ${timeoutSeconds} s timeout at about ${onset}, and ${restart}.`;
}
