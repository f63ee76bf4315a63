import { set } from '../../base/change.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { shellCallOf, textOfProgram } from '../../container/shell/scripts.ts';
import type { InspectedUnit } from '../../inventory/containers.ts';
import { titleOf } from '../../kube/objects/object.ts';
import type { Service } from '../../kube/objects/service.ts';
import type { Probe } from '../../kube/pods/probe.ts';
import { type Quorum, QUORUMS } from '../../products/quorums.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf, scaleMark } from '../wording.ts';
import { type ProductContainer, productContainersOf, productIn } from './product-container.ts';
import { mayOutlivePod } from './volume-mounts.ts';

export const orderedStartNeedsQuorum = defineRule({
  id: 'ordered-start-needs-quorum',
  operation: 'restart',
  stake: 'operation',
  scope: 'long-running',
  needs: ['replicas', 'strategy', 'probes', 'services', 'image', 'mounted-settings'],
  mightFire: (workload, unit) =>
    workload.controller === 'stateful' &&
    workload.pod.containers.some((each) => {
      const found = productIn(each, unit);
      return found && QUORUMS[found.product.name];
    }),
  severities: ['warning'],
  what: 'A StatefulSet runs a well-known cluster whose readiness or startup check needs the other members, and either starts its pods in order or hides them from DNS until they are ready. The second holds if the members find each other through a headless Service without `publishNotReadyAddresses`.',
  why: 'A rolling update keeps the majority up, so nothing shows for years. Once all pods are down together, the first waits for its peers, and they are not created, or have no address, until it is ready.',
  example: `
  kind: StatefulSet
  spec:
    replicas: 3
+   podManagementPolicy: Parallel
    template:
      spec:
        containers:
          - name: web
            image: cockroachdb/cockroach:v24.2.3
            args: [start, '--join=web-0.web,web-1.web,web-2.web']
            readinessProbe:
              httpGet: {path: '/health?ready=1', port: 8080}`,
  fix: {
    safety: 'unsafe',
    note: '`podManagementPolicy` is immutable: delete the StatefulSet with `--cascade=orphan`, which leaves its pods running, and apply it again.',
  },

  *check(unit) {
    const { inventory } = unit;
    for (const workload of inventory.workloads) {
      if (workload.controller !== 'stateful') continue;
      const scale = inventory.scaleOf(workload);
      if ((scale.floor ?? 0) < 2) continue;
      const [waiting] = productContainersOf(workload, unit).flatMap(
        (member) => quorumWaitOf(member, unit) ?? [],
      );
      if (!waiting) continue;
      const { member, quorum, probe } = waiting;
      const { object, spec } = workload;
      const probeMark = mark(probe.field, `waits for ${quorum.waitsFor}`);
      const policy = spec.get('podManagementPolicy');
      if ((policy.value || 'OrderedReady') === 'OrderedReady') {
        const first = `${object.name}-${spec.get('ordinals', 'start').count(0) ?? 0}`;
        yield {
          severity: 'warning',
          object,
          message: `If all pods of ${nameOf(workload)} go down together, ${first} waits for peers that are not created until it is ready.`,
          marks: [
            probeMark,
            policy.isSet
              ? mark(policy, 'starts one pod at a time')
              : mark(object.field.get('kind'), 'starts one pod at a time, by default'),
            scaleMark(scale),
          ],
          help: `set podManagementPolicy: Parallel${quorum.instead ? `, or probe ${quorum.instead}` : ''}`,
          fix: {
            summary: 'set podManagementPolicy: Parallel',
            changes: [set(policy, 'Parallel', 'template')],
          },
        };
      }
      const service = hidingService(member, quorum, inventory.servicesOf(workload));
      if (!service) continue;
      const publishes = service.object.field.get('spec', 'publishNotReadyAddresses');
      yield {
        severity: 'warning',
        object: service.object,
        workloads: [workload],
        message: `If all pods of ${nameOf(workload)} go down together, they cannot find each other: ${titleOf(service.object)} gives a pod no address until it is ready.`,
        marks: [
          mark(
            publishes.isSet ? publishes : service.object.field.get('spec', 'clusterIP'),
            'puts only ready pods in DNS',
          ),
          probeMark,
        ],
        help: 'set publishNotReadyAddresses: true, and give clients a Service of their own',
        fix: {
          summary: 'set publishNotReadyAddresses: true',
          changes: [set(publishes, true)],
          effect: 'Clients that use this Service then also reach pods that are not ready.',
        },
      };
    }
  },
});

/** Returns the probe that keeps a member from being ready while it is alone. */
function quorumWaitOf(member: ProductContainer, unit: InspectedUnit) {
  const { product, setup, container, mounts } = member;
  const quorum = QUORUMS[product.name];
  if (!quorum?.joins.test(setup) || quorum.unless?.test(setup)) return undefined;
  if (quorum.onlyWith?.test(setup) === false) return undefined;
  if (quorum.needsData && !mounts.some(mayOutlivePod)) return undefined;
  const probe = [container.readiness, container.startup].find(
    (each) => each && needsPeers(each, quorum, member, unit),
  );
  return probe && { member, quorum, probe };
}

function needsPeers(
  { handler, field }: Probe,
  quorum: Quorum,
  { container }: ProductContainer,
  { images }: InspectedUnit,
): boolean {
  if (handler?.type === 'http')
    return !isPlaceholder(handler.path) && quorum.check.test(handler.path);
  if (handler?.type === 'tcp') return quorum.ports?.includes(handler.port ?? 0) ?? false;
  if (handler?.type !== 'exec') return false;
  const launches = images
    .of(container)
    ?.commandsIn(handler.command.map((value) => ({ value, at: field })));
  const scripts = (launches ?? []).flatMap(
    (launch) => shellCallOf(launch)?.script ?? textOfProgram(launch)?.text ?? [],
  );
  return [handler.command.join(' '), ...scripts.map(({ content }) => content)].some((text) =>
    quorum.check.test(text.replaceAll(/^[ \t]*#.*/gm, '')),
  );
}

/** Returns the headless Service by which the members name each other, unless one of those lists them all. */
function hidingService(
  { setup }: ProductContainer,
  { joins }: Quorum,
  services: readonly Service[],
): Service | undefined {
  const lines = setup.split('\n');
  const hosts = new Set([
    ...Array.from(setup.matchAll(/\.([a-z][a-z\d-]*)(?=[.:,\s"']|$)/g), ([, name]) => name),
    ...lines.filter((line) => joins.test(line)).flatMap((line) => line.split(/[^a-z\d-]+/)),
  ]);
  const named = services.filter(({ isHeadless, object }) => isHeadless && hosts.has(object.name));
  const hides = ({ object }: Service) => !object.field.valueAt('spec', 'publishNotReadyAddresses');
  return named.every(hides) ? named[0] : undefined;
}
