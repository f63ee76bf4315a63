import { type Field, isMapping } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { claimsOf, type Pod } from '../../kube/pods/pod.ts';
import { IGNORED_ANNOTATIONS, REMOVED_VOLUME_TYPES } from '../../kube/versions/removed-features.ts';
import { formatKubeVersion, type KubeVersion } from '../../kube/versions/version.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { defineRule, mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { seccompFix } from './seccomp-fix.ts';
import { dockerSocketReports, generatedTokenReports } from './vanished-sources.ts';

export const removedFeature = defineRule({
  id: 'removed-feature',
  operation: 'upgrade',
  stake: 'operation',
  scope: 'all',
  needs: ['versions', 'volumes'],
  severities: ['error', 'warning', 'advice'],
  what: 'A volume type (an error) or a pod annotation (a warning) no longer works in the target version. A volume that no container mounts, and an annotation whose replacement is also set, are left alone. A mount of the Docker socket of the node is a warning from 1.24. It is advice from 1.19, and for a DaemonSet that is already on 1.24 or later. A mount of a generated service account token is advice from 1.24.',
  why: 'The API server still accepts them, so nothing fails at deploy time. The volume then cannot be mounted and the pod never starts; the annotation is ignored, and the pod loses its priority or its seccomp profile.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            volumeMounts: [{name: data, mountPath: /data}]
        volumes:
          - name: data
-           glusterfs: {endpoints: gluster, path: data}
+           persistentVolumeClaim: {claimName: data}`,
  fix: {
    safety: 'unsafe',
    note: "Only a seccomp annotation is fixed for you. Moving a volume to its vendor's CSI driver means moving or re-registering its data.",
  },

  *check({ inventory, kubeVersion, targetVersion }) {
    for (const object of inventory.ofType('PersistentVolume')) {
      for (const report of removedVolumeReports(
        object,
        [object.field.get('spec')],
        targetVersion,
      )) {
        yield { ...report, workloads: usersOf(object, inventory) };
      }
    }
    for (const workload of inventory.workloads) {
      const volumes = hasVolumeAtRisk(workload.pod) ? mountedVolumes(workload.pod) : [];
      if (volumes.length > 0) {
        yield* removedVolumeReports(workload.object, volumes, targetVersion);
        yield* dockerSocketReports(workload, volumes, kubeVersion, targetVersion);
        yield* generatedTokenReports(workload, volumes, inventory, targetVersion);
      }
      yield* ignoredAnnotationReports(workload, kubeVersion, targetVersion);
    }
  },
});

/** Most pods have only volumes of types that nothing was removed from, and their mounts need not be read. */
function hasVolumeAtRisk({ spec }: Pod): boolean {
  const isAtRisk = (type: string) =>
    type === 'hostPath' || type === 'secret' || REMOVED_VOLUME_TYPES.has(type);
  return spec
    .get('volumes')
    .items()
    .some(({ value }) => isMapping(value) && Object.keys(value).some(isAtRisk));
}

/** The kubelet passes over a volume that no container uses. */
function mountedVolumes({ spec, containers, initContainers }: Pod): Field[] {
  const used = [...containers, ...initContainers]
    .flatMap(({ field }) => [field.get('volumeMounts'), field.get('volumeDevices')])
    .flatMap((mounts) => mounts.text() ?? mounts.items().map((each) => each.get('name').text()));
  return spec
    .get('volumes')
    .items()
    .filter((volume) => used.includes(volume.get('name').text()) || used.some(isPlaceholder));
}

/** A PersistentVolume and its claim are bound from either side. */
function usersOf(volume: KubeObject, inventory: Inventory): Workload[] {
  const claimRef = volume.field.get('spec', 'claimRef');
  const isBound = (namespace: string, name: string) => {
    const claim = inventory.find('PersistentVolumeClaim', namespace, name);
    return claim
      ? inventory.bindingOf(claim).volume === volume
      : claimRef.get('namespace').value === namespace && claimRef.get('name').value === name;
  };
  return inventory.workloads.filter(({ pod }) =>
    claimsOf(pod).some((claim) => isBound(pod.namespace, claim.text() ?? '')),
  );
}

function* removedVolumeReports(
  object: KubeObject,
  volumes: readonly Field[],
  target: KubeVersion,
): Iterable<Report> {
  for (const [type, source] of volumes.flatMap((volume) => volume.entries())) {
    const since = REMOVED_VOLUME_TYPES.get(type);
    if (since === undefined || since > target || !source.isSet) continue;
    yield {
      severity: 'error',
      object,
      message: `On Kubernetes ${formatKubeVersion(target)}, pods that use the ${type} volume of ${nameOf(object)} will never start.`,
      marks: [mark(source, `cannot be mounted from ${formatKubeVersion(since)} on`)],
      help:
        type === 'gitRepo'
          ? 'clone into an emptyDir with an init container'
          : "use the storage vendor's CSI driver",
    };
  }
}

function* ignoredAnnotationReports(
  { object, pod }: Workload,
  inUse: KubeVersion,
  target: KubeVersion,
): Iterable<Report> {
  for (const [key, field] of pod.field.get('metadata', 'annotations').entries()) {
    const ignored = IGNORED_ANNOTATIONS.find(({ pattern }) => pattern.test(key));
    if (!ignored || ignored.since > target || ignored.isReplacedIn(pod, key)) continue;
    yield {
      severity: 'warning',
      object,
      message: `On Kubernetes ${formatKubeVersion(target)}, the annotation ${key} of ${nameOf(object)} does nothing.`,
      marks: [mark(field, `ignored from ${formatKubeVersion(ignored.since)} on`)],
      help: `use ${ignored.replacement}`,
      fix: seccompFix(pod, key, inUse),
    };
  }
}
