import { set } from '../../base/change.ts';
import type { Container } from '../../kube/pods/container.ts';
import { type Probe, type ProbeTiming, secondsAllowedToStart } from '../../kube/pods/probe.ts';
import { MIGRATES_AT_START } from '../../products/health-endpoints.ts';
import { productOf } from '../../products/products.ts';
import type { Cause } from '../../servers/health.ts';
import { runsOwnImage } from '../containers.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';

/** Reported migrations were killed after 40 to 100 s. */
const SHORT_SECONDS = 120;
/** Whoever wrote a startup probe has thought about the start, so less is asked of one. */
const SHORT_STARTUP_SECONDS = 45;
const ENOUGH_SECONDS = 600;
const PERIOD_SECONDS = 5;

export const slowStartKilled = defineRule({
  id: 'slow-start-killed',
  operation: 'restart',
  stake: 'uptime',
  scope: 'probed',
  needs: ['probes', 'image', 'source'],
  mightFire: (workload, unit) =>
    workload.pod.containers.some(isImpatient) && runsOwnImage(workload, unit),
  breaks: 'pod-starts',
  severities: ['warning', 'advice'],
  what: 'A container has a liveness probe and no startup probe. The finding says how many seconds it has to start. It is a warning if the container runs migrations, loads a model, builds or installs before it listens, and has less than two minutes, or a startup probe that allows less than 45 s.',
  why: 'After a reboot every pod on the node starts at once, with cold caches. One that takes longer than usual is killed by its liveness probe, starts again, and may never get there.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            livenessProbe:
              httpGet: {path: /live, port: 8080}
+           startupProbe:
+             httpGet: {path: /live, port: 8080}
+             failureThreshold: 30`,
  fix: {
    safety: 'unsafe',
    note: 'A startup probe delays nothing: the other probes begin as soon as it passes. A container that hangs while it starts is restarted later.',
  },

  *check({ inventory, images, skipsAdvice }) {
    for (const workload of inventory.workloads) {
      for (const container of workload.pod.containers) {
        const { liveness, startup, name } = container;
        const probe = startup ?? liveness;
        if (!probe?.timing) continue;
        const seconds = secondsAllowedToStart(probe.timing);
        const work = isImpatient(container)
          ? (images.of(container)?.probeCauses?.workBeforeListening ??
            workOfProduct(container, probe))
          : undefined;
        const subject = `Container ${name} of ${nameOf(workload)}`;
        const probeMark = mark(
          probe.field,
          startup ? `allows ${seconds} s` : 'also runs while the container starts',
        );
        if (work)
          yield {
            severity: 'warning',
            object: workload.object,
            message: `${subject} ${work.title} before it listens, and can be killed if that takes more than ${seconds} s.`,
            marks: [probeMark, mark(work.at, `${work.title} first`)],
            detail:
              'Each restart begins that work again, so the container may never get through it.',
            help: `${startup ? 'let the startupProbe allow' : 'add a startupProbe that allows'} ten minutes, or move the work to an init container or a Job`,
            fix: startup ? longerStartup(startup, probe.timing) : addedStartup(container, probe),
          };
        else if (!startup && !skipsAdvice)
          yield {
            severity: 'advice',
            object: workload.object,
            message: `${subject} can be killed if it takes more than ${seconds} s to start.`,
            marks: [probeMark],
            help: 'add a startupProbe with the same check and a generous failureThreshold',
            fix: addedStartup(container, probe),
          };
      }
    }
  },
});

function isImpatient({ startup, liveness }: Container): boolean {
  const probe = startup ?? liveness;
  if (!probe?.timing) return probe !== undefined;
  return secondsAllowedToStart(probe.timing) < (startup ? SHORT_STARTUP_SECONDS : SHORT_SECONDS);
}

function workOfProduct({ image, field }: Container, { handler }: Probe): Cause | undefined {
  const product = handler?.type === 'http' ? productOf(image) : undefined;
  return product && MIGRATES_AT_START.has(product.name)
    ? { title: 'runs migrations', at: field.get('image') }
    : undefined;
}

function addedStartup({ field }: Container, liveness: Probe): Fix {
  // The keys that are absent stay, since a template's copy must suit the probes of its other releases too.
  const copied = ['httpGet', 'tcpSocket', 'grpc', 'exec', 'timeoutSeconds']
    .map((key) => [key, liveness.field.get(key)] as const)
    .filter(([, { value }]) => value !== null);
  const timing = {
    periodSeconds: PERIOD_SECONDS,
    failureThreshold: ENOUGH_SECONDS / PERIOD_SECONDS,
  };
  return {
    summary: 'add a startupProbe that allows ten minutes',
    changes: [
      set(field.get('startupProbe'), { ...Object.fromEntries(copied), ...timing }, 'livenessProbe'),
    ],
  };
}

function longerStartup({ field }: Probe, { periodSeconds }: ProbeTiming): Fix {
  const failures = Math.ceil(ENOUGH_SECONDS / periodSeconds);
  return {
    summary: `set failureThreshold: ${failures}`,
    changes: [set(field.get('failureThreshold'), failures)],
  };
}
