// The sources are the pages on proxy configuration, native sidecars and graceful shutdown at linkerd.io.
import { set, setIfAbsent } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import { usesHostNetwork } from '../injection/injector.ts';
import { annotationOf } from '../objects/object.ts';
import type { Pod } from '../pods/pod.ts';
import type { MeshKind, MeshRemedies } from './mesh.ts';
import {
  configMapDocuments,
  firstSet,
  releasesOf,
  runsAs,
  sharedSetting,
  switchIn,
} from './settings.ts';

const INJECT = 'linkerd.io/inject';
const AWAIT = 'config.linkerd.io/proxy-await';
const WAIT = 'config.alpha.linkerd.io/proxy-wait-before-exit-seconds';
const nativeKey = (maturity: string) => `config${maturity}.linkerd.io/proxy-enable-native-sidecar`;
const PROXY_USER = 2102;

export const linkerd: MeshKind = {
  name: 'Linkerd',
  container: /^linkerd-proxy$/,
  switches: [
    ['pod', 'annotations', INJECT],
    ['namespace', 'annotations', INJECT],
  ],
  asks: (value) => value !== 'disabled' && value !== false,
  skips: usesHostNetwork,

  installedIn(around) {
    const rendered = configMapDocuments(/^linkerd-config$/, 'values', around);
    const releases = releasesOf(/(^|\/)linkerd(2|-control-plane)$/, around);
    // The ConfigMap has every value with its default, so it leaves nothing for a release to add.
    const values = rendered.length > 0 ? rendered : releases.map((each) => each.values);
    const isNativeByDefault = rendered.length === 0 && isNativeByDefaultIn(releases[0]?.version);
    const cni = sharedSetting(values, 'cniEnabled');
    return (pod, namespace) => {
      const annotation = (...keys: readonly string[]) =>
        firstSet(
          ...[pod.field, namespace].flatMap((holder) =>
            holder ? keys.map((key) => annotationOf(holder, key)) : [],
          ),
        );
      const native = annotation(...['', '.beta', '.alpha'].map(nativeKey));
      const wait = annotation(WAIT) ?? sharedSetting(values, 'proxy.waitBeforeExitSeconds');
      const seconds = Number(wait?.value ?? 0);
      return {
        areSettingsSeen: values.length > 0,
        isNative: switchIn(
          native ?? sharedSetting(values, 'proxy.nativeSidecar'),
          isNativeByDefault,
        ),
        holdsApplication: switchIn(annotation(AWAIT) ?? sharedSetting(values, 'proxy.await'), true),
        lifetime: Number.isNaN(seconds) ? undefined : { seconds, field: wait },
        obstacleFor: (init) =>
          switchIn(cni) &&
          !annotation('config.linkerd.io/skip-outbound-ports', 'config.linkerd.io/skip-subnets') &&
          !runsAs(PROXY_USER, init.field, pod.spec)
            ? cni
            : undefined,
        remedies: remediesFor(pod),
      };
    };
  },
};

/** The proxy is native by default from Linkerd 2.20, whose charts are those of May 2026 and later. */
function isNativeByDefaultIn(chartVersion: string | undefined): boolean | undefined {
  const [, year, month] = /^(\d+)\.(\d+)\.\d+/.exec(chartVersion ?? '')?.map(Number) ?? [];
  if (year === undefined || month === undefined || year === 2) return undefined;
  const monthsSinceChange = (year - 2026) * 12 + month - 5;
  // A chart of that very month may be from before the change or after it.
  return monthsSinceChange === 0 ? undefined : monthsSinceChange > 0;
}

function remediesFor({ field }: Pod): MeshRemedies {
  const annotate = (key: string, value: string, change = (at: Field) => [set(at, value)]) => ({
    summary: `annotate the pods with ${key}: "${value}"`,
    changes: change(annotationOf(field, key)),
  });
  return {
    makeNative: annotate(nativeKey('.alpha'), 'true', (at) => setIfAbsent(at, 'true')),
    holdApplication: annotate(AWAIT, 'enabled'),
    outlive: (seconds) => annotate(WAIT, String(seconds)),
    endWithJob: `run the work under linkerd-await --shutdown, or annotate the pods with ${INJECT}: disabled`,
    letInitThrough: `run it as user ${PROXY_USER}, whose traffic is not redirected`,
  };
}
