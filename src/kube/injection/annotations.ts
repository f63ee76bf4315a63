/** The annotations of pods and Namespaces that decide what is injected. `proxy.istio.io/config` may hold tokens. */
export const INJECTION_ANNOTATIONS = [
  'appmesh.k8s.aws/sidecarInjectorWebhook',
  'config(.alpha|.beta)?.linkerd.io/(proxy-(await|enable-native-sidecar|wait-before-exit-seconds)|skip-outbound-ports)',
  'consul.hashicorp.com/(connect-inject|enable-consul-dataplane-as-sidecar)',
  'dapr.io/(enabled|enable-native-sidecar|block-shutdown-duration|app-port)',
  'gke-gcsfuse/volumes',
  'kuma.io/(wait-for-dataplane-ready|sidecar-drain-time)',
  'linkerd.io/inject',
  'openservicemesh.io/sidecar-injection',
  'sidecar.istio.io/(inject|nativeSidecar)',
  'sidecar.opentelemetry.io/inject',
  '(vault.hashicorp.com|openbao.org)/agent-(inject|pre-populate-only|enable-quit|cache-enable|configmap|revoke-(on-shutdown|grace))',
];
