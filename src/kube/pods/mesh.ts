import type { Field } from '../../base/field.ts';
import type { Pod } from './pod.ts';

const ISTIO = 'sidecar.istio.io/inject';
const LINKERD = 'linkerd.io/inject';

/**
 * Returns the name of the mesh that adds a proxy to a pod when it is created, or undefined. A pod's own
 * label or annotation overrules its namespace's.
 */
export function meshInjectedInto(pod: Pod, namespace: Field | undefined): string | undefined {
  const valueOn = (holder: Field | undefined, part: 'labels' | 'annotations', key: string) =>
    holder?.valueAt('metadata', part, key);
  const istio = valueOn(pod.field, 'labels', ISTIO) ?? valueOn(pod.field, 'annotations', ISTIO);
  const ofNamespace = valueOn(namespace, 'labels', 'istio-injection');
  const isInIstioNamespace =
    ofNamespace === 'enabled' || valueOn(namespace, 'labels', 'istio.io/rev') !== undefined;
  const hasIstio =
    ofNamespace !== 'disabled' && (istio === undefined ? isInIstioNamespace : istio !== 'false');
  const linkerd =
    valueOn(pod.field, 'annotations', LINKERD) ?? valueOn(namespace, 'annotations', LINKERD);
  const mesh = hasIstio
    ? 'Istio'
    : linkerd !== undefined && linkerd !== 'disabled'
      ? 'Linkerd'
      : undefined;
  const isAlreadyThere = (name: string) =>
    pod.containers.some((each) => each.name === `${name.toLowerCase()}-proxy`);
  return mesh && !isAlreadyThere(mesh) ? mesh : undefined;
}
