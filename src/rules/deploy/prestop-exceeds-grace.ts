import { DEFAULT_GRACE_SECONDS, terminationTimes } from '../../kube/pods/termination.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { graceFix } from './longer-stop.ts';

const SIGNALS_THEN_SLEEPS = /\b(p?kill|killall|nginx\s+-s\s+(quit|stop))\b.*\bsleep\b/s;

export const prestopExceedsGrace = defineRule({
  id: 'prestop-exceeds-grace',
  operation: 'deploy',
  stake: 'requests',
  scope: 'hooked',
  needs: ['termination'],
  breaks: 'pod-stops',
  severities: ['warning'],
  what: 'A preStop sleep uses up the whole grace period. A native sleep that is longer than the grace period is refused by the API server, and is reported as `invalid-value`. A hook that signals the application and then sleeps is left alone.',
  why: "The hook's time comes out of the grace period. When none is left, the kubelet gives the application 2 seconds between the stop signal and SIGKILL, and whatever is in flight then is cut off.",
  example: `
  kind: Deployment
  spec:
    template:
      spec:
+       terminationGracePeriodSeconds: 60
        containers:
          - name: web
            lifecycle:
              preStop:
                exec: {command: [sleep, "30"]}`,
  fix: {
    safety: 'safe',
    note: 'A longer grace period costs nothing when the application exits sooner. The fix is unsafe where the workload is down while a pod stops.',
  },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      const { graceSeconds, containers, spec } = workload.pod;
      if (graceSeconds === undefined) continue;
      for (const { preStop, name } of containers) {
        if (!preStop || preStop.sleepSeconds === 0 || preStop.sleepSeconds < graceSeconds) continue;
        if (preStop.type === 'sleep' && preStop.sleepSeconds > graceSeconds) continue;
        // The application is then stopping during the sleep, not after it.
        if (SIGNALS_THEN_SLEEPS.test(preStop.command.join(' '))) continue;
        const { signalAt, killAt } = terminationTimes(graceSeconds, preStop.sleepSeconds);
        const grace = spec.get('terminationGracePeriodSeconds');
        const neededGrace = Math.ceil(preStop.sleepSeconds) + DEFAULT_GRACE_SECONDS;
        yield {
          severity: 'warning',
          object: workload.object,
          message: `Container ${name} of ${nameOf(workload)} is killed ${killAt - signalAt} s after it is told to stop.`,
          marks: [
            mark(preStop.field, `sleeps ${preStop.sleepSeconds} s`),
            ...(grace.isSet ? [mark(grace, 'includes the sleep')] : []),
          ],
          detail: `The hook takes all of the ${graceSeconds} s of grace${grace.isSet ? '' : ' that a pod has by default'}.`,
          help: `raise terminationGracePeriodSeconds to ${neededGrace}, or shorten the sleep`,
          fix: graceFix(workload, neededGrace, inventory),
        };
      }
    }
  },
});
