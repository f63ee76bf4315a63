import { admits } from './node-selection.ts';
import type { Demands } from './scheduling/demands.ts';
import { lackingResource, portObstacle } from './scheduling/node-filters.ts';
import type { Host } from './scheduling/occupancy.ts';
import { formatTaint, isPassing, tolerates } from './taint.ts';

export interface Refusal {
  /** As in the failed pod's status. */
  readonly reason: string;
  readonly explanation: string;
}

/**
 * Why a kubelet fails a pod that is already bound to its node, which it asks again after each restart
 * (lifecycle/predicate.go). It looks at neither NoSchedule taints nor other pods' rules.
 * @param host With the pods that it has admitted so far.
 */
export function refusalOf(demands: Demands, host: Host, isStatic: boolean): Refusal | undefined {
  const { node } = host;
  const wanted = demands.pod.spec.get('os', 'name').text();
  if (wanted && (node.labels.get('kubernetes.io/os') ?? wanted) !== wanted)
    return { reason: 'PodOSNotSupported', explanation: `the node does not run ${wanted}` };
  const resource = lackingResource(demands, host);
  if (resource)
    return {
      reason: `OutOf${resource}`,
      explanation: `the node has too little ${resource} for all of its pods`,
    };
  if (!admits(node, demands.nodeTerms))
    return {
      reason: 'NodeAffinity',
      explanation: "the node no longer matches the pod's node selector or affinity",
    };
  if (portObstacle(demands, host))
    return { reason: 'NodePorts', explanation: 'another pod on the node has its host port' };
  const taint = node.taints.find(
    (each) =>
      each.effect === 'NoExecute' && !isPassing(each) && !tolerates(demands.tolerations, each),
  );
  return taint && !isStatic
    ? { reason: 'TaintToleration', explanation: `the node has the taint ${formatTaint(taint)}` }
    : undefined;
}
