import { isPlaceholder } from '../../base/placeholder.ts';
import { istio } from '../meshes/istio.ts';
import { linkerd } from '../meshes/linkerd.ts';
import type { MeshKind } from '../meshes/mesh.ts';
import type { Pod } from '../pods/pod.ts';
import {
  annotationValueOf,
  type Injector,
  isInSystemNamespace,
  isOn,
  type Surroundings,
  usesHostNetwork,
} from './injector.ts';
import type { SidecarKind } from './sidecar-kind.ts';

const APP_MESH = 'appmesh.k8s.aws/sidecarInjectorWebhook';

/** These meshes are read in depth, with the settings of their installations. */
export const MESH_KINDS: readonly MeshKind[] = [istio, linkerd];

export const SIDECAR_KINDS: readonly SidecarKind[] = [
  // The sources are `shouldInject` and `Handle` in control-plane/connect-inject/webhook/mesh_webhook.go
  // of hashicorp/consul-k8s. Nothing makes the application wait for a proxy that is not native.
  {
    name: 'Consul',
    noun: 'proxy',
    container: /^consul-dataplane(-|$)/,
    switches: [['pod', 'annotations', 'consul.hashicorp.com/connect-inject']],
    skips: isInSystemNamespace,
    role: 'carries-traffic',
    nativeAnnotation: 'consul.hashicorp.com/enable-consul-dataplane-as-sidecar',
  },
  // The sources are webhooks/injector/precheck.go and containers/factory.go in pkg/plugins/runtime/k8s
  // of kumahq/kuma, and its changelog. Since Kuma 2.2, an annotation of the switch's name does nothing.
  {
    name: 'Kuma',
    noun: 'proxy',
    container: /^kuma-sidecar$/,
    switches: [
      ['pod', 'labels', 'kuma.io/sidecar-injection'],
      ['namespace', 'labels', 'kuma.io/sidecar-injection'],
    ],
    role: 'carries-traffic',
    nativeRelease: {
      image: 'kuma-cp',
      since: [2, 14],
      variable: 'KUMA_EXPERIMENTAL_SIDECAR_CONTAINERS',
    },
    holdAnnotation: 'kuma.io/wait-for-dataplane-ready',
    delay: { annotation: 'kuma.io/sidecar-drain-time' },
  },
  // The source is `determineSidecarInjectMode` in pkg/inject/inject.go of
  // aws/aws-app-mesh-controller-for-k8s. Only the controller's flags order the containers.
  {
    name: 'App Mesh',
    noun: 'proxy',
    container: /^envoy$/,
    switches: [
      ['pod', 'annotations', APP_MESH],
      ['namespace', 'labels', APP_MESH],
    ],
    // The webhook is called only for a Namespace that has the label, even if that says disabled.
    skips: (_, namespace) =>
      namespace !== undefined && namespace.valueAt('metadata', 'labels', APP_MESH) === undefined,
    role: 'carries-traffic',
  },
  // The source is `mustInject` in pkg/injector/webhook.go of openservicemesh/osm. The Namespace must
  // also have joined the mesh, which a command can do without any manifest showing it.
  {
    name: 'Open Service Mesh',
    noun: 'proxy',
    container: /^envoy$/,
    switches: [
      ['pod', 'annotations', 'openservicemesh.io/sidecar-injection'],
      ['namespace', 'annotations', 'openservicemesh.io/sidecar-injection'],
    ],
    skips: usesHostNetwork,
    role: 'carries-traffic',
  },
  // The sources are pkg/injector, and `Run` in pkg/runtime/runtime.go, of dapr/dapr. On SIGTERM,
  // daprd closes its APIs whether or not the application still calls them. Only `block-shutdown-duration`
  // puts that off: `graceful-shutdown-seconds` merely limits how long the closing takes.
  {
    name: 'Dapr',
    noun: 'sidecar',
    container: /^daprd$/,
    switches: [['pod', 'annotations', 'dapr.io/enabled']],
    role: 'is-called',
    nativeAnnotation: 'dapr.io/enable-native-sidecar',
    nativeRelease: { image: 'injector', variable: 'NATIVE_SIDECAR_ENABLED' },
    delay: { annotation: 'dapr.io/block-shutdown-duration' },
    jobCure: 'dapr.io/enable-native-sidecar',
    endWithJob: 'end the work with a POST to localhost:3500/v1.0/shutdown',
    // Without a port, the sidecar never calls the application.
    service: { annotation: 'dapr.io/app-port', suffix: '-dapr' },
  },
  // The sources are agent.go, config.go and container_sidecar.go in agent-inject/agent of hashicorp/vault-k8s.
  secretAgent('Vault', 'vault.hashicorp.com', /^vault-agent$/),
  // The source is agent-inject/agent of openbao/openbao-k8s, which is a fork of Vault's injector.
  secretAgent('OpenBao', 'openbao.org', /^openbao-agent$/),
  // The sources are internal/workload/podspec_updates.go in GoogleCloudPlatform/cloud-sql-proxy-operator,
  // and its changelog. The proxy's preStop hook tells it to quit at once.
  {
    name: 'the Cloud SQL operator',
    noun: 'proxy',
    container: /^csql-/,
    switches: [],
    selectedBy: 'AuthProxyWorkload.cloudsql.cloud.google.com',
    role: 'is-called',
    nativeRelease: { image: 'cloud-sql-proxy-operator', since: [1, 6] },
  },
  // The sources are pkg/sidecar in open-telemetry/opentelemetry-operator, and its changelog. Before 0.140,
  // a feature gate decides whether the collector is native.
  {
    name: 'the OpenTelemetry operator',
    noun: 'collector',
    container: /^otc-container$/,
    switches: [
      ['pod', 'annotations', 'sidecar.opentelemetry.io/inject'],
      ['namespace', 'annotations', 'sidecar.opentelemetry.io/inject'],
    ],
    // Any other value than true names the collector to inject.
    asks: (value) => !/^false$/i.test(String(value)),
    role: 'aside',
    nativeRelease: { image: 'opentelemetry-operator', since: [0, 140] },
  },
  // The sources are pkg/webhook/injection.go and cmd/sidecar_mounter/main.go in
  // GoogleCloudPlatform/gcs-fuse-csi-driver. Where the sidecar is not native, it keeps its mounts
  // until the driver tells it that the other containers have exited.
  {
    name: 'Cloud Storage FUSE',
    noun: 'sidecar',
    container: /^gke-gcsfuse-sidecar$/,
    switches: [['pod', 'annotations', 'gke-gcsfuse/volumes']],
    role: 'is-called',
    followsApplication: true,
  },
];

export const INJECTORS: readonly Injector[] = [...MESH_KINDS, ...SIDECAR_KINDS];

/** An init container renders the secrets, and the files stay when the agent beside the application stops. */
function secretAgent(name: string, domain: string, container: RegExp): SidecarKind {
  const key = (suffix: string) => `${domain}/agent-${suffix}`;
  const mayBeOn = (pod: Pod, suffix: string) => {
    const value = annotationValueOf(pod, key(suffix));
    return isOn(value) || isPlaceholder(value);
  };
  return {
    name,
    noun: 'agent',
    container,
    switches: [['pod', 'annotations', key('inject')]],
    skips: (pod) => isOn(annotationValueOf(pod, key('pre-populate-only'))),
    // The application may call the agent's cache, and a revoked token takes its leased credentials with it.
    role: (pod, around) =>
      mayBeOn(pod, 'cache-enable') ||
      mayBeOn(pod, 'revoke-on-shutdown') ||
      mayListen(annotationValueOf(pod, key('configmap')), pod, around)
        ? 'is-called'
        : 'aside',
    delay: {
      annotation: key('revoke-grace'),
      isInSeconds: true,
      onlyWith: key('revoke-on-shutdown'),
    },
    jobCure: key('pre-populate-only'),
  };
}

/** Whether the ConfigMap that replaces an agent's settings may make it take calls. */
function mayListen(configMap: unknown, { namespace }: Pod, around: Surroundings): boolean {
  if (typeof configMap !== 'string' || configMap === '') return false;
  const settings = around.configMapData(namespace, configMap)?.valueAt('config.hcl');
  return typeof settings !== 'string' || isPlaceholder(settings) || /\blistener\b/.test(settings);
}
