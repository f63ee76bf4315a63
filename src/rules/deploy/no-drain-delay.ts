import { unique } from '../../base/collections.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { containersBehind } from '../../kube/objects/service.ts';
import type { Container } from '../../kube/pods/container.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import { defineRule, mark } from '../rule.ts';
import { droppedMarks, nameOf } from '../wording.ts';
import { delaysItsExit } from './delay-settings.ts';
import { drainDelayFix } from './drain-delay.ts';
import { receivingTraffic } from './traffic.ts';

export const noDrainDelay = defineRule({
  id: 'no-drain-delay',
  operation: 'deploy',
  scope: 'serving',
  needs: ['services', 'termination'],
  breaks: 'pod-stops',
  adviceIsRisk: {
    reason:
      'There is no drain delay, so proxies still send requests to a pod that has stopped listening',
    remedy: 'Add a preStop sleep, as `seatrial fix --rule no-drain-delay` does',
  },
  severities: ['warning', 'advice'],
  what: 'A workload behind a Service has no preStop delay, and no known delay of its own. It is a warning if traffic comes from outside the cluster (an Ingress, a route or a LoadBalancer) and there are always two or more replicas, which shows that uptime matters.',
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
    note: 'The native sleep needs Kubernetes 1.30; before that, run `sleep` with an exec hook. Add its seconds to the grace period, so that the application keeps the time it had.',
  },

  *check(context) {
    const { inventory, images, kubeVersion } = context;
    const delays = (container: Container) =>
      delaysItsExit(container) ||
      images.of(container)?.programs.some(({ facts }) => facts?.shutdown.delays);
    for (const { workload, services } of receivingTraffic(inventory)) {
      const containers = containersBehind(services, workload.pod);
      const [container] = containers;
      // A native sidecar is signalled only after the main containers have gone, hooks and all.
      const waitsForMain = containers.every(({ role }) => role === 'sidecar');
      if (!container || (waitsForMain ? workload.pod.containers : containers).some(delays))
        continue;
      const entrance = inventory.externalEntryOf(workload);
      const isUrgent = entrance !== undefined && (inventory.scaleOf(workload).floor ?? 0) >= 2;

      // Delaying nginx alone would only have it answer 502 for a php-fpm that has gone.
      const backends = workload.pod.containers.filter(
        (each) =>
          each.role === 'main' &&
          !each.preStop &&
          !delays(each) &&
          images.of(each)?.programs.some(({ reader }) => reader),
      );
      const hook = isGateOn('PodLifecycleSleepAction', kubeVersion)
        ? 'sleep: {seconds: 5}'
        : 'exec: {command: [sleep, "5"]}';
      const dropped = droppedMarks(
        'PodLifecycleSleepAction',
        workload.object,
        container.field.get('lifecycle', 'preStop'),
      );
      yield {
        severity: isUrgent ? 'warning' : 'advice',
        object: workload.object,
        message: `${workload.strategy ? 'Each rollout of' : 'Replacing'} ${nameOf(workload)} can lose requests that are still sent to a stopping pod.`,
        marks: [
          mark(
            container.preStop?.field ?? container.field,
            'is signalled at once, with no preStop delay',
          ),
          ...dropped,
          ...(entrance
            ? [mark(entrance.field, `${titleOf(entrance.object)} brings traffic from outside`)]
            : []),
        ],
        detail: 'Proxies learn that a pod is stopping a second or more after its process is told.',
        help:
          dropped.length > 0
            ? `replace the sleep with ${hook}`
            : `add lifecycle.preStop with ${hook}, and 5 s more of terminationGracePeriodSeconds`,
        fix: drainDelayFix(workload, unique([...containers, ...backends]), context),
      };
    }
  },
});
