import type { Inventory } from '../../inventory/inventory.ts';
import { type Container, probesOf } from '../../kube/container.ts';
import type { Workload } from '../../kube/workload.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';

const HTTP_NAME = /^(https?|web)(-|$)|-https?$/;

export const zombieBlindProbes: Rule = {
  id: 'zombie-blind-probes',
  operation: 'restart',
  severities: ['warning'],
  what: "An HTTP server has probes, but only TCP ones. A port is known to speak HTTP by its name, its Service's `appProtocol`, or an Ingress or route that leads to it.",
  why: 'The kernel completes a TCP handshake for any process that holds the socket, even one that is frozen. A server that listens and never answers stays ready and is never restarted.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            ports: [{name: http, containerPort: 8080}]
            readinessProbe:
-             tcpSocket: {port: http}
+             httpGet: {path: /ready, port: http}`,
  fix: {
    note: 'Choose a path that the application itself answers, and that needs no database or other service.',
  },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      for (const container of workload.isLongRunning ? workload.pod.containers : []) {
        // A startup probe stops at its first success, so it notices nothing later.
        const probes = probesOf(container).filter((probe) => probe !== container.startup);
        const [probe] = probes;
        if (probe?.handler?.type !== 'tcp' || probes.some(({ handler }) => handler?.type !== 'tcp'))
          continue;
        const { port } = probe.handler;
        if (port === undefined || !speaksHttp(port, container, workload, inventory)) continue;
        yield {
          severity: 'warning',
          object: workload.object,
          message: `If container ${container.name} of ${nameOf(workload)} hangs, its probes will still pass.`,
          marks: [mark(probe.field.get('tcpSocket'), `only checks that HTTP port ${port} is open`)],
          help: 'probe with httpGet, so that the server has to answer',
        };
      }
    }
  },
};

function speaksHttp(
  port: number,
  container: Container,
  workload: Workload,
  inventory: Inventory,
): boolean {
  const name = container.ports.find(({ number }) => number === port)?.name;
  if (HTTP_NAME.test(name ?? '')) return true;
  return inventory
    .servicesOf(workload)
    .some((service) =>
      service.ports
        .filter(({ target }) => target === port || (name !== undefined && target === name))
        .some(
          (each) =>
            HTTP_NAME.test(each.appProtocol ?? each.name ?? '') ||
            inventory
              .routesTo(service)
              .some(
                (route) => route.isHttp && [each.port, each.name].includes(route.port ?? each.port),
              ),
        ),
    );
}
