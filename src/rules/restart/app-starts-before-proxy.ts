import type { Mesh } from '../../kube/meshes/mesh.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import type { KubeVersion } from '../../kube/versions/version.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { holdsOnceNative, nativeSidecarFix } from '../deploy/native-sidecar-fix.ts';
import { defineRule, mark, type Report, type RuleContext } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { commandsWrittenIn } from '../written-commands.ts';
import { callsOut, callsService, waitsForNetwork } from './network-calls.ts';

export const appStartsBeforeProxy = defineRule({
  id: 'app-starts-before-proxy',
  operation: 'restart',
  stake: 'uptime',
  scope: 'all',
  needs: ['sidecars', 'image'],
  breaks: 'pod-starts',
  mightFire(workload, { inventory }) {
    if (inventory.sidecarsOf(workload).some(({ mayStartLate }) => mayStartLate)) return true;
    const mesh = inventory.meshOf(workload);
    return mesh !== undefined && !mesh.isNative && (!mesh.holdsApplication || hasInit(workload));
  },
  severities: ['warning', 'advice'],
  what: "A mesh's proxy is neither a native sidecar nor waited for. It is a warning if a container's command or script calls another host or migrates a database as it starts, with no retry. It is also one if an init container calls a host that it cannot reach without the proxy, because of the mesh's CNI plugin or strict mutual TLS.",
  why: "The pod's traffic is redirected to the proxy before the proxy runs. Until it does, every connection is refused, so an application that calls out as it starts crashes and backs off. An init container that waits for the network waits for ever.",
  example: `
  kind: Deployment
  spec:
    template:
      metadata:
        labels: {app: web, sidecar.istio.io/inject: "true"}
        annotations:
          sidecar.istio.io/nativeSidecar: "false"
+         proxy.istio.io/config: "holdApplicationUntilProxyStarts: true"
      spec:
        containers:
          - name: web
            command: [sh, -c, "curl -fO http://settings/web.json && exec web"]`,
  fix: {
    safety: 'unsafe',
    note: 'The application then starts a few seconds later, and not at all while the proxy cannot reach its control plane. A proxy that is written in the manifest becomes a native sidecar with a startup probe.',
  },

  *check(context) {
    const { inventory } = context;
    for (const workload of inventory.workloads) {
      const mesh = inventory.meshOf(workload);
      if (!mesh?.isCertain || mesh.isNative || !inventory.hasPods(workload)) continue;
      if (mesh.isNative === false) yield* blockedInitReports(workload, mesh, context);
      if (mesh.holdsApplication === false) yield* earlyStartReports(workload, mesh, context);
    }
  },
});

function hasInit({ pod }: Workload): boolean {
  return pod.initContainers.some(({ role }) => role === 'init');
}

function* earlyStartReports(
  workload: Workload,
  mesh: Mesh,
  { images, kubeVersion }: RuleContext,
): Iterable<Report> {
  const [early] = workload.pod.containers.flatMap((container) => {
    const first = commandsWrittenIn(container, images).find(
      (each) => waitsForNetwork(each) || callsOut(each),
    );
    return container.role === 'main' && first ? { container, first } : [];
  });
  if (early ? waitsForNetwork(early.first) : mesh.isNative === undefined) return;
  const injected = mark(mesh.field, `${mesh.name} adds a proxy, which nothing waits for`);
  yield {
    severity: early && mesh.isNative === false ? 'warning' : 'advice',
    object: workload.object,
    message: early
      ? `When a pod of ${nameOf(workload)} starts, ${early.container.name} can call out before ${mesh.name}'s proxy is up, and fail.`
      : `The containers of ${nameOf(workload)} start before ${mesh.name}'s proxy, and have no network until it is up.`,
    marks: early ? [mark(early.first.at, 'needs the network at once'), injected] : [injected],
    ...(!mesh.areSettingsSeen && {
      detail: `${mesh.name}'s own settings are not in the input, so this goes by its defaults.`,
    }),
    ...remedyFor(workload, mesh, kubeVersion),
  };
}

/** Only the injector reads the mesh's setting, so that does nothing for a proxy in the manifest. */
function remedyFor(
  { pod }: Workload,
  mesh: Mesh,
  version: KubeVersion,
): Pick<Report, 'help' | 'fix'> {
  const {
    container: proxy,
    remedies: { holdApplication },
  } = mesh;
  if (!proxy) return { help: holdApplication.summary, fix: holdApplication };
  if (!isGateOn('SidecarContainers', version))
    return { help: `${holdApplication.summary}, and inject the proxy again` };
  return {
    help: `move ${proxy.name} to initContainers, with restartPolicy: Always and a startup probe`,
    fix: holdsOnceNative(proxy) ? nativeSidecarFix(proxy, pod, mesh) : undefined,
  };
}

function* blockedInitReports(
  { object, pod }: Workload,
  mesh: Mesh,
  { images, kubeVersion }: RuleContext,
): Iterable<Report> {
  for (const init of pod.initContainers.filter(({ role }) => role === 'init')) {
    const calls = commandsWrittenIn(init, images).filter(callsOut);
    const call = calls.find(callsService) ?? calls[0];
    const obstacle = call && mesh.obstacleFor(init, callsService(call));
    if (!call || !obstacle) continue;
    const { makeNative, letInitThrough } = mesh.remedies;
    yield {
      severity: 'warning',
      object,
      message: `Pods of ${nameOf(object)} can stay in Init, since ${init.name} needs the network before ${mesh.name}'s proxy runs.`,
      marks: [
        mark(call.at, 'calls another host'),
        mark(mesh.field, `${mesh.name} adds a proxy, which starts after the init containers`),
        mark(obstacle, 'lets only calls through the proxy succeed'),
      ],
      help: isGateOn('SidecarContainers', kubeVersion) ? makeNative.summary : letInitThrough,
    };
    return;
  }
}
