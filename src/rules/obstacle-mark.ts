import { requiredNodeTerms } from '../kube/nodes/node-selection.ts';
import type { Obstacle } from '../kube/scheduling/obstacle.ts';
import type { PodRequirements } from '../kube/scheduling/pod-requirements.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import type { NoRoom } from '../world/room.ts';
import { decisiveFilter } from '../world/scheduling-report.ts';
import { mark, type Mark } from './rule.ts';

/** Marks the line that keeps a workload's pod off the node that comes closest to taking it. */
export function obstacleMark(
  { pod, spec }: Workload,
  { obstacles }: Pick<NoRoom, 'obstacles'>,
  requirements: PodRequirements,
): Mark {
  const selector = pod.spec.get('nodeSelector');
  const required = (type: string) =>
    pod.spec.get('affinity', type, 'requiredDuringSchedulingIgnoredDuringExecution');
  const port = pod.containers
    .flatMap(({ ports }) => ports)
    .find(({ number, field }) =>
      requirements.hostPorts.some(
        (each) => each.port === (field.get('hostPort').count() ?? number),
      ),
    );
  const resources = pod.containers
    .map(({ field }) => field.get('resources'))
    .find(({ isSet }) => isSet);
  const volumes = pod.spec.get('volumes');
  const marks: Readonly<Record<Obstacle['filter'], Mark>> = {
    cordon: mark(spec, 'has no other node to go to'),
    taint: mark(
      selector.isSet ? selector : pod.spec.get('tolerations'),
      'the nodes that are left have taints that it does not tolerate',
    ),
    'node-affinity': mark(
      selector.isSet ? selector : requiredNodeTerms(pod),
      'rules out the nodes that are left',
    ),
    'host-port': mark(port?.field ?? pod.spec, 'only one pod on a node can take this port'),
    resources: mark(resources ?? pod.spec, 'asks for more than is free'),
    volume: mark(
      volumes.isSet ? volumes : spec.get('volumeClaimTemplates'),
      'ties it to where its volume is',
    ),
    spread: mark(pod.spec.get('topologySpreadConstraints'), 'allows it only where it cannot go'),
    'pod-affinity': mark(required('podAffinity'), 'needs another pod near it'),
    'pod-anti-affinity': mark(required('podAntiAffinity'), 'keeps it off the nodes that are left'),
  };
  return marks[decisiveFilter(obstacles)];
}
