// The sources are pkg/kube/inject/webhook.go and pkg/envoy/agent.go in istio/istio.
import { setIfAbsent } from '../../base/change.ts';
import { secondsOfDuration } from '../../base/duration.ts';
import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { isInSystemNamespace, type Surroundings, usesHostNetwork } from '../injection/injector.ts';
import { parseImageReference } from '../objects/image-reference.ts';
import { annotationOf } from '../objects/object.ts';
import type { Pod } from '../pods/pod.ts';
import { readPreStop } from '../pods/termination.ts';
import type { Mesh, MeshKind, MeshRemedies } from './mesh.ts';
import {
  configMapDocuments,
  embeddedIn,
  firstSet,
  releasesOf,
  runsAs,
  settingAt,
  sharedSetting,
  switchIn,
} from './settings.ts';

const INJECT = 'sidecar.istio.io/inject';
const NAMESPACE_INJECT = 'istio-injection';
const REVISION = 'istio.io/rev';
const NATIVE = 'sidecar.istio.io/nativeSidecar';
const CONFIG = 'proxy.istio.io/config';
const HOLD = 'holdApplicationUntilProxyStarts';
const DRAIN = 'terminationDrainDuration';
const DEFAULT_DRAIN_SECONDS = 5;
const PROXY_USER = 1337;
/** From Istio 1.27, the proxy is native by default if every kubelet has 1.33. */
const NATIVE_SINCE = { istio: 27, kubernetes: 33 };

export const istio: MeshKind = {
  name: 'Istio',
  container: /^istio-proxy$/,
  // Ambient mode has a label of its own, and puts no proxy into the pod.
  switches: [
    ['pod', 'labels', INJECT],
    ['pod', 'annotations', INJECT],
    ['namespace', 'labels', NAMESPACE_INJECT],
    ['namespace', 'labels', REVISION],
    ['pod', 'labels', REVISION],
  ],
  asks: (value) => !isOff(value),

  skips(pod, namespace) {
    if (isInSystemNamespace(pod) || usesHostNetwork(pod)) return true;
    if (!namespace) return false;
    const ofNamespace = labelOf(namespace, NAMESPACE_INJECT);
    // The webhook selects by labels, so the annotation works only in a Namespace that has one.
    const selecting =
      labelOf(pod.field, INJECT) ??
      ofNamespace ??
      labelOf(namespace, REVISION) ??
      labelOf(pod.field, REVISION);
    return selecting === undefined || isOff(ofNamespace);
  },

  installedIn(around) {
    const installed = installationIn(around);
    const { values, configs } = installed;
    return (pod) => {
      const own = embeddedIn(annotationOf(pod.field, CONFIG));
      const config = (path: string) => firstSet(settingAt(own, path), sharedSetting(configs, path));
      const holds = [config(HOLD), sharedSetting(values, `global.proxy.${HOLD}`)].map((each) =>
        switchIn(each, false),
      );
      const hook = firstSet(
        pod.containers
          .find(({ name }) => istio.container.test(name))
          ?.field.get('lifecycle', 'preStop'),
        sharedSetting(values, 'global.proxy.lifecycle.preStop'),
      );
      const startHook = sharedSetting(values, 'global.proxy.lifecycle.postStart');
      return {
        areSettingsSeen: configs.length > 0,
        isNative: switchIn(firstSet(annotationOf(pod.field, NATIVE)), installed.isNative),
        holdsApplication:
          holds.includes(true) || (holds.includes(undefined) || startHook ? undefined : false),
        lifetime: lifetimeOf(config, hook),
        obstacleFor(init, isHostInCluster) {
          const isExcluded = ['IPRanges', 'Ports'].some(
            (part) =>
              annotationOf(pod.field, `traffic.sidecar.istio.io/excludeOutbound${part}`).isSet,
          );
          if (installed.cni && !isExcluded && !runsAs(PROXY_USER, init.field, pod.spec))
            return installed.cni;
          return isHostInCluster ? installed.strictModeFor(pod.namespace) : undefined;
        },
        remedies: remediesFor(pod),
      };
    };
  },
};

function labelOf(holder: Field, key: string): unknown {
  return holder.valueAt('metadata', 'labels', key);
}

function isOff(value: unknown): boolean {
  return /^(false|disabled)$/i.test(String(value));
}

/** Reads what `istioctl`, the operators and the charts are given, and what they make of it. */
function installationIn(around: Surroundings) {
  const specs = around
    .ofType('IstioOperator.install.istio.io', 'Istio.sailoperator.io')
    .map(({ field }) => field.get('spec'));
  const releases = releasesOf(/(^|\/)istiod$/, around);
  const given = [
    ...specs.map((spec) => settingAt(spec, 'values')),
    ...releases.map(({ values }) => values),
  ];
  const values = [...given, ...configMapDocuments(/^istio-sidecar-injector/, 'values', around)];
  const configs = [
    ...[...specs, ...given].map((each) => settingAt(each, 'meshConfig')),
    ...configMapDocuments(/^istio(-[\w-]+)?$/, 'mesh', around),
  ].map((each) => settingAt(each, 'defaultConfig'));
  const daemons = around
    .ofType('Deployment')
    .filter(({ name }) => /^istiod(-|$)/.test(name))
    .map(({ field }) => field.get('spec', 'template', 'spec', 'containers', 0));
  const variable = 'ENABLE_NATIVE_SIDECARS';
  const mode = firstSet(
    ...[
      ...daemons.flatMap((each) => each.get('env').items()),
      ...specs.flatMap((spec) => settingAt(spec, 'components.pilot.k8s.env').items()),
    ]
      .filter((each) => each.valueAt('name') === variable)
      .map((each) => each.get('value')),
    sharedSetting(given, `pilot.env.${variable}`, `env.${variable}`),
  );
  const versions = [
    ...daemons.map((each) => parseImageReference(each.get('image').text() ?? '').tag),
    ...specs.map((spec) => firstSet(settingAt(spec, 'tag'), settingAt(spec, 'version'))?.text()),
    ...releases.map(({ version }) => version),
  ].flatMap((text) => /^v?1\.(\d+)/.exec(text ?? '')?.[1] ?? []);
  const cni = firstSet(
    ...around
      .ofType('DaemonSet')
      .filter(({ name }) => name === 'istio-cni-node')
      .map(({ field }) => field.get('metadata', 'name')),
    ...[
      sharedSetting(specs, 'components.cni.enabled'),
      sharedSetting(values, 'pilot.cni.enabled', 'istio_cni.enabled', 'cni.enabled'),
    ].filter((each) => switchIn(each)),
  );
  const policies = around.ofType('PeerAuthentication.security.istio.io');
  return {
    values,
    configs,
    cni,
    isNative: isNativeBy(mode, versions.map(Number), around),
    /** A policy for single workloads or ports may make an exception, so any such one leaves it open. */
    strictModeFor(namespace: string): Field | undefined {
      const modes = policies
        .filter((each) => each.namespace === namespace || each.namespace === 'istio-system')
        .map(({ field }) =>
          field.get('spec', 'selector').isSet ? undefined : settingAt(field, 'spec.mtls.mode'),
        );
      return modes.every((each) => each?.value === 'STRICT') ? modes[0] : undefined;
    },
  };
}

function isNativeBy(
  mode: Field | undefined,
  versions: readonly number[],
  { kubeVersion }: Surroundings,
): boolean | undefined {
  if (isPlaceholder(mode?.value)) return undefined;
  const chosen = switchIn(mode);
  if (chosen !== undefined) return chosen;
  if (kubeVersion < NATIVE_SINCE.kubernetes) return false;
  const answers = new Set(versions.map((minor) => minor >= NATIVE_SINCE.istio));
  return answers.size === 1 ? answers.has(true) : undefined;
}

function lifetimeOf(
  config: (path: string) => Field | undefined,
  hook: Field | undefined,
): Mesh['lifetime'] {
  const untilIdle = config('proxyMetadata.EXIT_ON_ZERO_ACTIVE_CONNECTIONS');
  const waitsUntilIdle = switchIn(untilIdle, false);
  if (waitsUntilIdle) return { seconds: Infinity, field: untilIdle };
  const drain = config(DRAIN);
  const seconds = drain ? secondsOfDuration(drain.text() ?? '') : DEFAULT_DRAIN_SECONDS;
  const preStop = hook && readPreStop(hook);
  if (waitsUntilIdle === undefined || seconds === undefined || preStop?.mayTakeLonger)
    return undefined;
  return { seconds: seconds + (preStop?.sleepSeconds ?? 0), field: drain ?? hook };
}

function remediesFor({ field }: Pod): MeshRemedies {
  const inConfig = (line: string) => ({
    summary: `set ${line} in the annotation ${CONFIG}`,
    changes: setIfAbsent(annotationOf(field, CONFIG), line),
  });
  return {
    makeNative: {
      summary: `annotate the pods with ${NATIVE}: "true"`,
      changes: setIfAbsent(annotationOf(field, NATIVE), 'true'),
    },
    holdApplication: inConfig(`${HOLD}: true`),
    outlive: (seconds) => inConfig(`${DRAIN}: ${seconds}s`),
    endWithJob: `end the work with a POST to localhost:15020/quitquitquit, or label the pods with ${INJECT}: "false"`,
    letInitThrough: `move the call into the main container, and set ${HOLD}`,
  };
}
