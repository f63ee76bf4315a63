import { terminationTimes } from '../../kube/pods/termination.ts';
import { deliveryIn, imageMarks, subjectOf } from '../containers.ts';
import { defineRule, mark, type Mark, type Report, type RuleContext } from '../rule.ts';
import { applicationsIn, mayGetSignal } from './applications.ts';
import { cautionOnLongerStop, graceFix } from './longer-stop.ts';
import { runtimeDeadlineReport } from './runtime-deadline.ts';
import { faultReport, shutdownFaultsIn } from './shutdown-faults.ts';

export const shutdownDeadline = defineRule({
  id: 'shutdown-deadline',
  operation: 'deploy',
  stake: 'requests',
  scope: 'built',
  needs: ['image', 'source', 'termination'],
  breaks: 'pod-stops',
  severities: ['warning', 'advice'],
  what: "The preStop sleep and the server's own deadline add up to more than the grace period. The deadline is a timer in a Node handler, a shutdown library's option, gunicorn's `graceful_timeout`, php-fpm's `process_control_timeout` or nginx's `worker_shutdown_timeout`. It is advice if a Node handler waits for `close()` with no deadline at all, or if a Celery task that is acknowledged before it runs has no time limit. seatrial-runtime's deadline is also reported if it leaves half of the grace period and at least 25 s unused, or if none is set and the 25 s that it then assumes for clean-up do not fit.",
  why: 'SIGKILL comes when the grace period ends, and the hook has already used part of it. Requests that the server meant to wait for are cut, and its clean-up never runs. `close()` alone never returns while one client holds a connection open.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
+       terminationGracePeriodSeconds: 70
        containers:
          - name: web
            lifecycle:
              preStop:
                sleep: {seconds: 5}
  # Dockerfile
  FROM python:3.13-slim
  CMD ["gunicorn", "--graceful-timeout", "60", "shop:app"]`,
  fix: {
    safety: 'safe',
    note: 'A longer grace period costs nothing when the server exits sooner, so the fix raises it. For seatrial-runtime, it sets `SEATRIAL_DEADLINE_MS` where it can, to 2 s less than the preStop sleep leaves of the grace period. A longer stop is unsafe where the workload is down while a pod stops.',
  },

  *check(context) {
    yield* deadlineReports(context);
    yield* missingDeadlineReports(context);
  },
});

function* missingDeadlineReports({ images }: RuleContext): Iterable<Report> {
  for (const { inspected, fault } of shutdownFaultsIn(images))
    if (fault.type === 'outlasts-grace') yield faultReport(inspected, fault, 'advice');
  for (const application of applicationsIn(images)) {
    const { inspected, handler } = application;
    const { closesAt, exitsAt, hasDeadline } = handler;
    if (!closesAt || exitsAt || hasDeadline || !mayGetSignal(application)) continue;
    yield {
      severity: 'advice',
      object: inspected.object,
      message: `One open connection can keep ${subjectOf(inspected)} from stopping until it is killed.`,
      marks: [
        mark(closesAt, 'waits for every connection, with no deadline'),
        ...imageMarks(inspected),
      ],
      help: 'set a timer, shorter than the grace period, that destroys what is left and exits',
    };
  }
}

function* deadlineReports({ images, inventory }: RuleContext): Iterable<Report> {
  for (const { inspected, program } of images.programs()) {
    const { workload } = inspected;
    if (!workload) continue;
    const { pod } = workload;
    const { preStop } = inspected.container ?? {};
    const { deadlineSeconds, runtimeDeadline } = program.facts?.shutdown ?? {};
    const deadline = deadlineSeconds ?? runtimeDeadline?.seconds;
    const sleep = preStop?.sleepSeconds ?? 0;
    // `prestop-exceeds-grace` reports a hook that takes all of the grace period.
    if (!deadline || pod.graceSeconds === undefined || (sleep > 0 && sleep >= pod.graceSeconds))
      continue;
    if (program.chain && deliveryIn(inspected, program.chain).outcome === 'fails') continue;
    const { signalAt, killAt } = terminationTimes(pod.graceSeconds, sleep);
    const grace = pod.spec.get('terminationGracePeriodSeconds');
    const timeMarks = (): [Mark, ...Mark[]] => [
      mark(grace, `SIGKILL comes after ${pod.graceSeconds} s${grace.isSet ? '' : ', by default'}`),
      ...(preStop && sleep > 0 ? [mark(preStop.field, `uses ${sleep} s of them`)] : []),
    ];
    if (runtimeDeadline) {
      const { graceSeconds } = pod;
      const time = {
        available: killAt - signalAt,
        marks: timeMarks(),
        raisedBy: (seconds: number) => graceFix(workload, graceSeconds + seconds, inventory),
        caution: cautionOnLongerStop(workload, inventory),
      };
      yield* runtimeDeadlineReport(inspected, runtimeDeadline, time);
      continue;
    }
    const delay = program.facts?.shutdown.delaySeconds;
    const allowed = (delay?.value ?? 0) + deadline.value;
    if (signalAt + allowed <= killAt) continue;
    // A default that only the sleep or a delay pushes past the grace period is not worth a warning.
    if (program.facts?.shutdown.isDeadlineDefault && deadline.value <= pod.graceSeconds) continue;
    const neededGrace = Math.ceil(sleep + allowed) + 5;
    yield {
      severity: 'warning',
      object: inspected.object,
      message: `When ${subjectOf(inspected)} is stopped, it can be killed ${killAt - signalAt} s into a shutdown that it allows ${allowed} s.`,
      marks: [
        ...timeMarks(),
        ...(delay?.value ? [mark(delay.at, `waits ${delay.value} s first`)] : []),
        mark(deadline.at, `waits up to ${deadline.value} s for its work`),
      ],
      help: `raise terminationGracePeriodSeconds to ${neededGrace}, or shorten the deadline`,
      fix: graceFix(workload, neededGrace, inventory),
    };
  }
}
