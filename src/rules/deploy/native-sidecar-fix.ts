import { type Change, END, move, set } from '../../base/change.ts';
import type { Mesh } from '../../kube/meshes/mesh.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import type { Fix } from '../rule.ts';

/** A proxy may have to wait for its control plane, so it gets ten minutes. */
const PROXY_START = { periodSeconds: 1, failureThreshold: 600 };

export function nativeSidecarFix(container: Container, { spec }: Pod, mesh: Mesh | undefined): Fix {
  const { field, name } = container;
  const probe = mesh?.container === container ? startupProbeFor(container) : [];
  return {
    summary: `make ${name} a native sidecar${probe.length > 0 ? ', with a startup probe' : ''}`,
    changes: [
      set(field.get('restartPolicy'), 'Always'),
      ...probe,
      ...move(field, spec.get('initContainers', END), 'containers'),
    ],
    effect:
      'The application then waits for the proxy to start, and for its startup probe if it has one.',
  };
}

/** Whether the application would wait until this proxy works, and not just until it runs. */
export function holdsOnceNative(proxy: Container): boolean {
  return isWaitedFor(proxy) || startupProbeFor(proxy).length > 0;
}

function isWaitedFor({ field }: Container): boolean {
  return field.get('startupProbe').isSet || field.get('lifecycle', 'postStart').isSet;
}

/**
 * Istio and Linkerd give a native proxy its readiness check as a startup probe. Any other proxy may
 * only be ready once the application is, which would then never start.
 */
function startupProbeFor(proxy: Container): Change[] {
  const readiness = proxy.field.get('readinessProbe');
  const [httpGet, timeoutSeconds] = [readiness.get('httpGet'), readiness.get('timeoutSeconds')];
  if (isWaitedFor(proxy) || !httpGet.isSet) return [];
  const probe = { httpGet, ...(timeoutSeconds.isSet && { timeoutSeconds }), ...PROXY_START };
  return [set(proxy.field.get('startupProbe'), probe, 'readinessProbe')];
}
