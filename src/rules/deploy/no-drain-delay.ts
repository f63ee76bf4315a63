import { type Front, lagOf, slowestOf } from '../../kube/fronts/front.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { containersBehind } from '../../kube/objects/service.ts';
import type { Container } from '../../kube/pods/container.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { defineRule, mark, type Report, type RuleContext } from '../rule.ts';
import { droppedMarks, nameOf } from '../wording.ts';
import { secondsStillListening } from './delay-settings.ts';
import { drainDelayFix } from './drain-delay.ts';
import { receivingTraffic } from './traffic.ts';

export const noDrainDelay = defineRule({
  id: 'no-drain-delay',
  operation: 'deploy',
  stake: 'requests',
  scope: 'serving',
  needs: ['services', 'fronts', 'termination'],
  breaks: 'pod-stops',
  adviceIsRisk: {
    reason:
      'The drain delay is missing or too short, so proxies still send requests to a pod that has stopped listening',
    remedy: 'Add a preStop sleep, as `seatrial fix --rule no-drain-delay` does',
  },
  severities: ['warning', 'advice'],
  what: "A workload behind a Service has no preStop delay and no known delay of its own, or a shorter one than its load balancer needs. A hook's sleep counts only up to where the hook stops the server. Traefik needs 2.5 s, an AWS ALB that sends to the pods' addresses 15 s, a Google NEG 20 s, and an AWS NLB 30 s. It is a warning if traffic comes from outside the cluster (an Ingress, a route or a LoadBalancer) and there are always two or more replicas, which shows that uptime matters.",
  why: 'Kubernetes signals the process and withdraws its endpoint at the same time, and neither waits for the other. For a second or more, proxies still send requests to a server that has stopped listening: the burst of 502s at each rollout.',
  example: `
  kind: Deployment
  spec:
    replicas: 2
    template:
      spec:
+       terminationGracePeriodSeconds: 35
        containers:
          - name: web
+           lifecycle:
+             preStop:
+               sleep: {seconds: 5}
  ---
  kind: Service
  spec: {type: LoadBalancer}`,
  fix: {
    safety: 'safe',
    note: 'The native sleep needs Kubernetes 1.30; before that, run `sleep` with an exec hook. Add its seconds to the grace period, so that the application keeps the time it had. Each container that may take part in a request gets the sleep. The fix is unsafe under Recreate and for a StatefulSet of one pod, which are down while a pod stops.',
  },

  *check(context) {
    const { inventory, images } = context;
    for (const { workload, services } of receivingTraffic(inventory)) {
      const containers = containersBehind(services, workload.pod);
      const [container] = containers;
      const fronts = inventory.frontsOf(workload);
      const front = slowestOf(fronts);
      if (!container || !front) continue;
      const delayOf = (each: Container) => secondsStillListening(each, images) ?? Infinity;
      // A native sidecar is signalled only after the main containers have gone, hooks and all.
      const waitsForMain = containers.every(({ role }) => role === 'sidecar');
      const delay = Math.max(...(waitsForMain ? workload.pod.containers : containers).map(delayOf));
      if (delay > 0 && fronts.every((each) => delay >= lagOf(each))) continue;

      yield {
        ...reportOn(workload, container, { front, delay }, context),
        fix: drainDelayFix(workload, containers, context),
      };
    }
  },
});

function reportOn(
  workload: Workload,
  container: Container,
  { front, delay }: { readonly front: Front; readonly delay: number },
  { inventory, kubeVersion }: RuleContext,
): Report {
  const isSlow = front.leastDelaySeconds > 0;
  const entrance = isSlow ? front : inventory.externalEntryOf(workload);
  const isUrgent = entrance !== undefined && (inventory.scaleOf(workload).floor ?? 0) >= 2;
  const seconds = front.delaySeconds;
  const hook = isGateOn('PodLifecycleSleepAction', kubeVersion)
    ? `sleep: {seconds: ${seconds}}`
    : `exec: {command: [sleep, "${seconds}"]}`;
  const hookField = container.field.get('lifecycle', 'preStop');
  const dropped = droppedMarks('PodLifecycleSleepAction', workload.object, hookField);
  const grace = `${Math.ceil(seconds - delay)} s more of terminationGracePeriodSeconds`;
  const sleep = container.preStop?.command.length
    ? `begin the preStop hook with \`sleep ${seconds}\``
    : `add lifecycle.preStop with ${hook}`;
  const cure = delay > 0 ? `wait ${seconds} s, with ${grace}` : `${sleep}, and ${grace}`;
  return {
    severity: isUrgent ? 'warning' : 'advice',
    object: workload.object,
    message: `${workload.strategy ? 'Each rollout of' : 'Replacing'} ${nameOf(workload)} can lose requests that are still sent to a stopping pod.`,
    marks: [
      mark(
        container.preStop?.field ?? container.field,
        delay > 0
          ? `keeps it listening for only ${delay} s`
          : 'is signalled at once, with no preStop delay',
      ),
      ...dropped,
      ...(entrance
        ? [mark(entrance.field, `${titleOf(entrance.object)} brings traffic from outside`)]
        : []),
    ],
    detail: isSlow
      ? `Requests come through ${front.name}, which can go on sending them for ${front.leastDelaySeconds} s or more after a pod is told to stop.`
      : 'Proxies learn that a pod is stopping a second or more after its process is told.',
    help: dropped.length > 0 ? `replace the sleep with ${hook}` : cure,
  };
}
