import type { KubeObject } from '../../kube/object.ts';
import { IGNORED_ANNOTATIONS, REMOVED_VOLUME_TYPES } from '../../kube/removed-features.ts';
import { formatKubeVersion, type KubeVersion } from '../../kube/version.ts';
import type { Workload } from '../../kube/workload.ts';
import type { Field } from '../../source/field.ts';
import { mark, type Report, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';

export const removedFeature: Rule = {
  id: 'removed-feature',
  operation: 'upgrade',
  severities: ['error', 'warning'],
  what: 'A volume type (an error) or a pod annotation (a warning) no longer works in the target version. An annotation whose replacement is also set is left alone.',
  why: 'The API server still accepts both, so nothing fails at deploy time. The volume then cannot be mounted and the pod never starts; the annotation is ignored, and the pod loses its priority or its seccomp profile.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        volumes:
          - name: data
-           glusterfs: {endpoints: gluster, path: data}
+           persistentVolumeClaim: {claimName: data}`,
  fix: {
    note: "Moving a volume to its vendor's CSI driver means moving or re-registering its data.",
  },

  *check({ inventory, targetVersion }) {
    for (const object of inventory.ofType('PersistentVolume')) {
      yield* removedVolumes(object, [object.field.get('spec')], targetVersion);
    }
    for (const workload of inventory.workloads) {
      yield* removedVolumes(
        workload.object,
        workload.pod.spec.get('volumes').items(),
        targetVersion,
      );
      yield* ignoredAnnotations(workload, targetVersion);
    }
  },
};

function* removedVolumes(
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

function* ignoredAnnotations({ object, pod }: Workload, target: KubeVersion): Iterable<Report> {
  for (const [key, field] of pod.field.get('metadata', 'annotations').entries()) {
    const ignored = IGNORED_ANNOTATIONS.find(({ pattern }) => pattern.test(key));
    if (!ignored || ignored.since > target || ignored.isReplacedIn(pod)) continue;
    yield {
      severity: 'warning',
      object,
      message: `On Kubernetes ${formatKubeVersion(target)}, the annotation ${key} of ${nameOf(object)} does nothing.`,
      marks: [mark(field, `ignored from ${formatKubeVersion(ignored.since)} on`)],
      help: `use ${ignored.replacement}`,
    };
  }
}
