// Volumes that name something which nodes or the control plane used to make unasked.
import type { Field } from '../../base/field.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { DOCKERSHIM, GENERATED_TOKENS } from '../../kube/versions/removed-features.ts';
import { formatKubeVersion, type KubeVersion } from '../../kube/versions/version.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';

export function dockerSocketReports(
  workload: Workload,
  volumes: readonly Field[],
  current: KubeVersion,
  target: KubeVersion,
): Report[] {
  const paths = volumes.map((volume) => volume.get('hostPath', 'path'));
  const socket = paths.find((path) => DOCKERSHIM.socket.test(path.text() ?? ''));
  if (!socket || target < DOCKERSHIM.replacedFrom) return [];
  if (paths.some((path) => DOCKERSHIM.otherRuntimes.test(path.text() ?? ''))) return [];
  const isGone = target >= DOCKERSHIM.removedIn;
  // An agent that already runs without dockershim most likely tries the socket and does without it.
  const hasCoped = workload.kind === 'DaemonSet' && current >= DOCKERSHIM.removedIn;
  return [
    {
      severity: isGone && !hasCoped ? 'warning' : 'advice',
      object: workload.object,
      message: `On Kubernetes ${formatKubeVersion(target)}, ${nameOf(workload)} finds no Docker socket on a node that runs containerd or CRI-O.`,
      marks: [mark(socket, 'is only there if the node runs Docker')],
      detail: `The kubelet needs cri-dockerd to use Docker from ${formatKubeVersion(DOCKERSHIM.removedIn)} on, and AKS moved to containerd with ${formatKubeVersion(DOCKERSHIM.replacedFrom)}.`,
      help: "build with BuildKit or a Docker sidecar, and watch containers through the runtime's own socket",
    },
  ];
}

/** Mounting a generated token is only advice, since an upgrade keeps the Secrets that exist. */
export function generatedTokenReports(
  workload: Workload,
  volumes: readonly Field[],
  inventory: Inventory,
  target: KubeVersion,
): Report[] {
  const { object, pod } = workload;
  if (target < GENERATED_TOKENS.endedIn || object.isLive) return [];
  return volumes.flatMap((volume): Report | never[] => {
    const field = volume.get('secret', 'secretName');
    const name = field.text() ?? '';
    const account = GENERATED_TOKENS.name.exec(name)?.[1];
    if (account === undefined || inventory.find('Secret', pod.namespace, name)) return [];
    const isAccount =
      account === (pod.spec.get('serviceAccountName').text() ?? 'default') ||
      inventory.find('ServiceAccount', pod.namespace, account) !== undefined;
    if (!isAccount || volume.valueAt('secret', 'optional') === true) return [];
    return {
      severity: 'advice',
      object,
      message: `${nameOf(workload)} mounts a generated token of the service account ${account}, and cannot start where that account is made anew.`,
      marks: [
        mark(field, `is not generated from ${formatKubeVersion(GENERATED_TOKENS.endedIn)} on`),
      ],
      help: 'use a projected serviceAccountToken volume, or declare a Secret of type kubernetes.io/service-account-token',
    };
  });
}
