import { lackingResource, portObstacle } from '../scheduling/node-filters.ts';
import type { Host } from '../scheduling/occupancy.ts';
import type { PodRequirements } from '../scheduling/pod-requirements.ts';
import { matchesNodeTerms } from './node-selection.ts';
import { formatTaint, isKnownEphemeralTaint, toleratesTaint } from './taint.ts';

export interface KubeletRefusal {
  /** The `status.reason` of the failed pod. */
  readonly reason: string;
  readonly explanation: string;
}

/**
 * Returns why a kubelet fails a pod that is bound to its node, which it rechecks on each restart
 * (lifecycle/predicate.go). The kubelet ignores NoSchedule taints and other pods' rules.
 * @param host The node, with the pods that the kubelet has admitted so far.
 */
export function kubeletRefusalOf(
  requirements: PodRequirements,
  host: Host,
  isStatic: boolean,
): KubeletRefusal | undefined {
  const { node } = host;
  const wanted = requirements.pod.spec.get('os', 'name').text();
  if (wanted && (node.labels.get('kubernetes.io/os') ?? wanted) !== wanted)
    return { reason: 'PodOSNotSupported', explanation: `the node does not run ${wanted}` };
  const resource = lackingResource(requirements, host);
  if (resource)
    return {
      reason: `OutOf${resource}`,
      explanation: `the node has too little ${resource} for all of its pods`,
    };
  if (!matchesNodeTerms(node, requirements.nodeTerms))
    return {
      reason: 'NodeAffinity',
      explanation: "the node no longer matches the pod's node selector or affinity",
    };
  if (portObstacle(requirements, host))
    return { reason: 'NodePorts', explanation: 'another pod on the node has its host port' };
  const taint = node.taints.find(
    (each) =>
      each.effect === 'NoExecute' &&
      !isKnownEphemeralTaint(each) &&
      !toleratesTaint(requirements.tolerations, each),
  );
  return taint && !isStatic
    ? { reason: 'TaintToleration', explanation: `the node has the taint ${formatTaint(taint)}` }
    : undefined;
}
