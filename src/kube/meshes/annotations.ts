/** The annotations of pods and Namespaces that decide what is injected. `proxy.istio.io/config` may hold tokens. */
export const INJECTION_ANNOTATIONS = [
  'config(.alpha|.beta)?.linkerd.io/(proxy-(await|enable-native-sidecar|wait-before-exit-seconds)|skip-outbound-ports)',
  'dapr.io/(enabled|enable-native-sidecar|block-shutdown-duration|app-port)',
  'linkerd.io/inject',
  'sidecar.istio.io/(inject|nativeSidecar)',
  'vault.hashicorp.com/agent-(inject|pre-populate-only|enable-quit)',
];
