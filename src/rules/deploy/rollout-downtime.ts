import { fewestAvailable, strategyOf } from '../../kube/rollout.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf, scaleMark } from '../wording.ts';

export const rolloutDowntime: Rule = {
  id: 'rollout-downtime',
  operation: 'deploy',
  severities: ['warning', 'advice'],
  what: 'A workload behind a Service may have no pod at all during a rollout. With one replica that is often a choice, and is only advice.',
  why: 'Recreate stops every old pod before it starts a new one, and so does a `maxUnavailable` as large as the replica count. Requests fail until the first new pod is ready, and for good if it never is.',
  example: `
  kind: Deployment
  spec:
    replicas: 3
-   strategy: {type: Recreate}
+   strategy: {type: RollingUpdate}
  ---
  kind: Service`,
  fix: {
    safety: 'unsafe',
    note: 'In a rolling update two versions run at once, which the application and its data must allow.',
  },

  *check({ inventory }) {
    for (const workload of inventory.serving()) {
      const strategy = strategyOf(workload);
      if (!strategy) continue;
      const scale = inventory.scaleOf(workload);
      // A DaemonSet has as many pods as there are nodes, so only "all of them" says anything.
      const replicas = workload.kind === 'DaemonSet' ? 100 : scale.floor;
      if (replicas === undefined || fewestAvailable(strategy, Math.max(1, replicas)) > 0) continue;
      const isRecreate = strategy.type === 'Recreate';
      const cause = isRecreate
        ? strategy.field.get('type')
        : strategy.field.get('rollingUpdate', 'maxUnavailable');
      const all = mark(cause, 'stops every old pod before a new one is ready');
      yield {
        severity: replicas > 1 ? 'warning' : 'advice',
        object: workload.object,
        message: `${nameOf(workload)} has no pod to answer requests during each rollout.`,
        marks: cause.isSet ? [all] : [scaleMark(scale)],
        help:
          workload.kind === 'StatefulSet'
            ? 'run two or more replicas: a StatefulSet stops each pod before it starts its successor'
            : 'use RollingUpdate, with maxUnavailable below the number of pods',
      };
    }
  },
};
