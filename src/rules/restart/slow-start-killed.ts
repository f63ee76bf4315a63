import { secondsAllowedToStart } from '../../kube/pods/probe.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';

export const slowStartKilled = defineRule({
  id: 'slow-start-killed',
  operation: 'restart',
  scope: 'probed',
  needs: ['probes'],
  breaks: 'pod-starts',
  severities: ['advice'],
  what: 'A container has a liveness probe and no startup probe. The finding says how many seconds it has to start.',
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
  fix: { note: 'A startup probe delays nothing: the other probes begin as soon as it passes.' },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      for (const { liveness, startup, name } of workload.pod.containers) {
        if (!liveness?.timing || startup) continue;
        yield {
          severity: 'advice',
          object: workload.object,
          message: `Container ${name} of ${nameOf(workload)} can be killed if it takes more than ${secondsAllowedToStart(liveness.timing)} s to start.`,
          marks: [mark(liveness.field, 'also runs while the container starts')],
          help: 'add a startupProbe with the same check and a generous failureThreshold',
        };
      }
    }
  },
});
