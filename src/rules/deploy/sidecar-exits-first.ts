import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Container } from '../../kube/pods/container.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { delaysItsExit } from './delay-settings.ts';
import { injectedProxyExit } from './injected-proxy-exit.ts';
import { nativeSidecarFix } from './native-sidecar-fix.ts';

const PROXY =
  /^(cloud-?sql-proxy|gce-proxy|alloydb-auth-proxy|pgbouncer|proxysql|envoy(-alpine|-distroless)?|proxyv2|oauth2[-_]proxy)$/;
const HELPER =
  /exporter|metrics|(?<!p)reload|shutdown-manager|rbac-proxy|\bfluent|filebeat|promtail|\botel/;

export const sidecarExitsFirst = defineRule({
  id: 'sidecar-exits-first',
  operation: 'deploy',
  stake: 'requests',
  scope: 'long-running',
  needs: ['sidecars', 'termination'],
  breaks: 'pod-stops',
  severities: ['warning'],
  what: "A known proxy runs beside the application as an ordinary container, with nothing to delay its exit. The proxies are Cloud SQL's and AlloyDB's, PgBouncer, ProxySQL, Envoy, Istio's, Linkerd's and oauth2-proxy. A proxy that a mesh injects, and not as a native sidecar, is compared with the application's delay, deadline and grace period: by default Istio's stops after 5 s, and Linkerd's takes no new requests from the signal on.",
  why: 'Ordinary containers are all signalled at once. The proxy is gone in a moment, and the requests that the application is still finishing lose their database or their way out.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
+       initContainers:
          - name: database
            image: gcr.io/cloud-sql-connectors/cloud-sql-proxy:2.14.0
+           restartPolicy: Always`,
  fix: {
    safety: 'unsafe',
    note: 'A native sidecar needs Kubernetes 1.29, and the application then waits for it to start.',
  },

  *check({ inventory, images, kubeVersion }) {
    for (const workload of inventory.workloads) {
      const mesh = workload.isLongRunning ? inventory.meshOf(workload) : undefined;
      const injected = mesh && injectedProxyExit(workload, mesh, images);
      if (injected) yield injected;
      const main = workload.pod.containers.filter(({ role }) => role === 'main');
      if (main.length < 2 || !workload.isLongRunning) continue;
      const application = main.find(
        (each) => !isProxy(each) && !HELPER.test(`${each.name} ${each.image}`),
      );
      if (!application) continue;
      for (const proxy of main.filter((each) => isProxy(each) && !delaysItsExit(each))) {
        // In a workload named after the proxy, the proxy is the application.
        const imageName = parseImageReference(proxy.image).name;
        if (lettersOf(workload.object.name).includes(lettersOf(imageName))) continue;
        yield {
          severity: 'warning',
          object: workload.object,
          message: `When a pod of ${nameOf(workload)} stops, the proxy ${proxy.name} can exit while ${application.name} still needs it.`,
          marks: [mark(proxy.field, 'is signalled at the same moment as the application')],
          help: isGateOn('SidecarContainers', kubeVersion)
            ? 'move it to initContainers with restartPolicy: Always, so that it stops last'
            : 'give it a preStop sleep that outlasts the shutdown of the application',
          fix: isGateOn('SidecarContainers', kubeVersion)
            ? nativeSidecarFix(proxy, workload.pod, mesh)
            : undefined,
        };
      }
    }
  },
});

/** The same proxy is spelt cloud-sql-proxy and cloudsql-proxy, oauth2_proxy and oauth2-proxy. */
function lettersOf(name: string): string {
  return name.replaceAll(/[-_]/g, '');
}

function isProxy({ name, image }: Container): boolean {
  return name === 'istio-proxy'
    ? image !== 'auto'
    : name === 'linkerd-proxy' || PROXY.test(parseImageReference(image).name);
}
