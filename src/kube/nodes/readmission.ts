import { isExtendedResource } from '../pods/resources.ts';
import { Host } from '../scheduling/occupancy.ts';
import type { PodRequirements } from '../scheduling/pod-requirements.ts';
import { type Refusal, refusalOf } from './admission.ts';
import type { Node } from './node.ts';

const BETA_LABEL = /^beta\.kubernetes\.io\/(os|arch)$/;

interface Bound {
  readonly requirements: PodRequirements;
  readonly isStatic: boolean;
  readonly isTerminating: boolean;
}

/** The pods that a node's kubelet fails when it starts again. It admits them one by one, in the order given. */
export function refusedAtRestart<Pod extends Bound>(
  node: Node,
  pods: Iterable<Pod>,
): Map<Pod, Refusal> {
  const host = new Host<Pod>(node);
  const refused = new Map<Pod, Refusal>();
  for (const pod of pods) {
    const refusal = refusalOf(withoutMissingDevices(pod.requirements, node), host, pod.isStatic);
    if (refusal) refused.set(pod, refusal);
    else host.take(pod);
  }
  return refused;
}

/** The kubelet passes over an extended resource that the node does not list (`removeMissingExtendedResources`). */
function withoutMissingDevices(
  requirements: PodRequirements,
  { allocatable }: Node,
): PodRequirements {
  const requests = requirements.requests.filter(
    ([resource]) => !isExtendedResource(resource) || allocatable.has(resource),
  );
  return requests.length === requirements.requests.length
    ? requirements
    : { ...requirements, requests };
}

/** As a node is for a moment under a kubelet that leaves these labels to a controller, as 1.19's did. */
export function withoutBetaLabels(node: Node): Node {
  const labels = [...node.labels].filter(([key]) => !BETA_LABEL.test(key));
  const described = node.described && { ...node.described, lacks: BETA_LABEL };
  return { ...node, labels: new Map(labels), described };
}
