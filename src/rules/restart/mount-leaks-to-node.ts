import { isPlaceholder } from '../../base/placeholder.ts';
import { pathBelow } from '../../container/files.ts';
import type { Container } from '../../kube/pods/container.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { isPlainPath, mountHolding, volumeMountsOf } from './volume-mounts.ts';

const DEFAULT_MESSAGE_PATH = '/dev/termination-log';

// This fault is reported in kubernetes/kubernetes#115054 and openstack-k8s-operators/nova-operator#3 on GitHub.
export const mountLeaksToNode = defineRule({
  id: 'mount-leaks-to-node',
  operation: 'restart',
  stake: 'uptime',
  scope: 'all',
  needs: ['volumes', 'values'],
  mightFire: ({ pod }) => pod.containers.some(mayPropagate),
  severities: ['warning'],
  what: "A mount with `Bidirectional` propagation holds the container's termination log, which is `/dev/termination-log` by default.",
  why: 'The runtime mounts that file into the container, and the mount spreads to the node, where it stays when the pod goes. The old pod can then hang in Terminating, or its successor fail to start on that node.',
  example: `
  kind: DaemonSet
  spec:
    template:
      spec:
        volumes:
          - {name: dev, hostPath: {path: /dev}}
        containers:
          - name: web
            securityContext: {privileged: true}
            volumeMounts:
              - name: dev
                mountPath: /dev
-               mountPropagation: Bidirectional
+               mountPropagation: HostToContainer`,
  fix: { note: 'Only you know whether the node must see what the container mounts there.' },

  *check({ inventory }) {
    for (const workload of inventory.workloads)
      for (const container of workload.pod.containers) {
        if (!mayPropagate(container) || !inventory.hasPods(workload)) continue;
        const path = container.field.get('terminationMessagePath').text() ?? DEFAULT_MESSAGE_PATH;
        const mount = mountHolding(path, volumeMountsOf(container, workload));
        const propagation = mount?.field.get('mountPropagation');
        if (!mount || propagation?.value !== 'Bidirectional') continue;
        if (!isPlainPath(path) || !pathBelow(path, mount.path)) continue;
        yield {
          severity: 'warning',
          object: workload.object,
          message: `Container ${container.name} of ${nameOf(workload)} leaves the mount of its termination log on the node, which can keep its pod from being replaced.`,
          marks: [mark(propagation, `passes every mount below ${mount.path} on to the node`)],
          help: `use HostToContainer, or set terminationMessagePath to a file outside ${mount.path}`,
        };
      }
  },
});

function mayPropagate({ field }: Container): boolean {
  if (field.valueAt('volumeMounts') === undefined) return false;
  return field
    .get('volumeMounts')
    .items()
    .map((mount) => mount.valueAt('mountPropagation'))
    .some((value) => value === 'Bidirectional' || isPlaceholder(value));
}
