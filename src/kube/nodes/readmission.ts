import { isExtendedResource } from '../pods/resources.ts';
import { Host } from '../scheduling/occupancy.ts';
import type { PodRequirements } from '../scheduling/pod-requirements.ts';
import { type KubeletRefusal, kubeletRefusalOf } from './admission.ts';
import type { Node } from './node.ts';

const BETA_LABEL = /^beta\.kubernetes\.io\/(os|arch)$/;

interface BoundPod {
  readonly requirements: PodRequirements;
  readonly isStatic: boolean;
  readonly isTerminating: boolean;
}

/** Returns the pods that a restarted kubelet fails. It admits them singly, in the given order. */
export function refusedAtRestart<Pod extends BoundPod>(
  node: Node,
  pods: Iterable<Pod>,
): Map<Pod, KubeletRefusal> {
  const host = new Host<Pod>(node);
  const refused = new Map<Pod, KubeletRefusal>();
  for (const pod of pods) {
    // The kubelet skips extended resources that the node lacks (`removeMissingExtendedResources`).
    const requests = pod.requirements.requests.filter(
      ([resource]) => !isExtendedResource(resource) || node.allocatable.has(resource),
    );
    const refusal = kubeletRefusalOf({ ...pod.requirements, requests }, host, pod.isStatic);
    if (refusal) refused.set(pod, refusal);
    else host.take(pod);
  }
  return refused;
}

/**
 * Whether a running pod fails when its sandbox is lost, as in a reboot. The kubelet makes no second
 * sandbox for a pod that may restart no container (`computePodActions` in pkg/kubelet/kuberuntime).
 */
export function endsAtReboot({ spec }: PodRequirements['pod']): boolean {
  return (
    spec.get('restartPolicy').value === 'Never' &&
    spec
      .get('containers')
      .items()
      .every((each) => (each.get('restartPolicy').value ?? 'Never') === 'Never')
  );
}

/** Returns the node as it briefly is if a controller adds the beta labels late, as in 1.19. */
export function withoutBetaLabels(node: Node): Node {
  const labels = [...node.labels].filter(([key]) => !BETA_LABEL.test(key));
  const described = node.described && { ...node.described, lacks: BETA_LABEL };
  return { ...node, labels: new Map(labels), described };
}
