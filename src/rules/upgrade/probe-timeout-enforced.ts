import { posix } from 'node:path';
import { set } from '../../base/change.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { DEFAULT_TIMING, type Probe } from '../../kube/pods/probe.ts';
import { bootedBy, isInterpreter } from '../../products/slow-clients.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';

/** The feature gate ExecProbeTimeout is on from this version. */
const ENFORCED_IN = 20;
const LEAST_AMPLE_SECONDS = 10;

export const probeTimeoutEnforced = defineRule({
  id: 'probe-timeout-enforced',
  operation: 'upgrade',
  stake: 'uptime',
  scope: 'probed',
  needs: ['versions', 'probes'],
  mightFire: ({ pod }) =>
    pod.containers.some(({ liveness, readiness }) => [liveness, readiness].some(mayStartRuntime)),
  severities: ['warning', 'advice'],
  what: "An upgrade from before Kubernetes 1.20 starts to enforce the timeout of a probe's command. It is a warning if the timeout is 1 s, the default, and the command starts an interpreter or a client that is slow to boot. Other commands with that timeout get advice, and so do slow ones whose timeout is shorter than their period.",
  why: 'Under Docker, older kubelets let a command run for as long as it took, so a timeout that is too short never showed. On the new nodes the probe fails, and healthy pods are killed or lose their traffic.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            livenessProbe:
              exec:
                command: [python, health.py]
+             timeoutSeconds: 10`,
  fix: {
    safety: 'safe',
    note: 'The fix gives the command its whole period, and at least 10 s, where so far it had no limit. Time it in a busy pod, and allow several times that.',
  },

  *check({ inventory, kubeVersion, targetVersion }) {
    if (kubeVersion >= ENFORCED_IN || targetVersion < ENFORCED_IN) return;
    for (const workload of inventory.workloads)
      for (const { name, liveness, readiness } of workload.pod.containers) {
        const found = [liveness, readiness].flatMap((probe) => riskOf(probe) ?? []);
        const risk = found.find(({ isLikely }) => isLikely) ?? found[0];
        if (!risk || !inventory.hasPods(workload)) continue;
        const outcome = risk.probe === liveness ? 'is killed' : 'turns unready';
        yield {
          severity: risk.isLikely ? 'warning' : 'advice',
          object: workload.object,
          message: `From Kubernetes 1.20 on, container ${name} of ${nameOf(workload)} ${outcome} if its probe's command keeps taking more than ${risk.seconds} s.`,
          marks: [mark(risk.probe.field, 'has a timeout that was not enforced so far')],
          help: 'time the command under load, and raise timeoutSeconds before the upgrade',
          fix: {
            summary: `set timeoutSeconds: ${risk.ampleSeconds}`,
            changes: found.map(({ probe, ampleSeconds }) =>
              set(probe.field.get('timeoutSeconds'), ampleSeconds),
            ),
          },
        };
      }
  },
});

function riskOf(probe: Probe | undefined) {
  if (probe?.handler?.type !== 'exec' || !probe.timing) return undefined;
  const { timeoutSeconds: seconds, periodSeconds } = probe.timing;
  const isDefault = seconds === DEFAULT_TIMING.timeoutSeconds;
  const ampleSeconds = Math.max(LEAST_AMPLE_SECONDS, periodSeconds);
  const isSlow = startsRuntime(probe);
  return isDefault || (isSlow && seconds < periodSeconds)
    ? { probe, seconds, ampleSeconds, isLikely: isDefault && isSlow }
    : undefined;
}

function mayStartRuntime(probe: Probe | undefined): boolean {
  return (
    startsRuntime(probe) ||
    (probe?.handler?.type === 'exec' && probe.handler.command.some(isPlaceholder))
  );
}

function startsRuntime(probe: Probe | undefined): boolean {
  if (probe?.handler?.type !== 'exec') return false;
  const words = probe.handler.command.flatMap((each) => each.split(/\s+/));
  return words.some((word, at) => {
    const program = posix.basename(word);
    const isLookedFor = words.slice(0, at).some((each) => /(grep|pidof|killall)$/.test(each));
    return !isLookedFor && (isInterpreter(program) || bootedBy(program) !== undefined);
  });
}
