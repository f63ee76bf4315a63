import { set } from '../../base/change.ts';
import { annotationOf } from '../../kube/objects/object.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import type { KubeVersion } from '../../kube/versions/version.ts';
import { removeAnnotation } from '../annotation-change.ts';
import type { Fix } from '../rule.ts';

const FIELD_SINCE = 19;
const SECCOMP_KEY = /^(container\.)?seccomp\.security\.alpha\.kubernetes\.io\/(.+)$/;

/** Moves a seccomp annotation to its field. Returns undefined for any other annotation. */
export function seccompFix(pod: Pod, key: string, kubeVersion: KubeVersion): Fix | undefined {
  const [, isOfContainer, name] = SECCOMP_KEY.exec(key) ?? [];
  const profile = profileOf(annotationOf(pod.field, key).text() ?? '');
  const owner = isOfContainer ? pod.containers.find((each) => each.name === name)?.field : pod.spec;
  if (!name || !profile || !owner || kubeVersion < FIELD_SINCE) return undefined;
  return {
    summary: 'move the profile to securityContext.seccompProfile',
    changes: [
      set(owner.get('securityContext', 'seccompProfile'), profile, 'containers'),
      ...removeAnnotation(pod.field, key),
    ],
    effect:
      'Where the annotation is already ignored, the profile comes into force, and may block calls that the program makes.',
  };
}

function profileOf(written: string): Record<string, string> | undefined {
  if (written === 'unconfined') return { type: 'Unconfined' };
  if (/^(runtime|docker)\/default$/.test(written)) return { type: 'RuntimeDefault' };
  const [, localhostProfile] = /^localhost\/([\w./-]+)$/.exec(written) ?? [];
  return localhostProfile ? { type: 'Localhost', localhostProfile } : undefined;
}
