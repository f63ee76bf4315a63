import type { KubeVersion } from '../versions/version.ts';
import { BETA_ZONE_LABEL, CONTROL_PLANE_ROLE, MASTER_ROLE, ZONE_LABEL } from './node.ts';

export interface DeprecatedNodeKey {
  readonly key: string;
  readonly replacement: string;
  /** A sentence for the user about what has become of the old key. */
  readonly status: string;
  /** The first release in which nodes have the replacement. */
  readonly since: KubeVersion;
  /** Whether everything that sets the old key also sets the replacement, to the same value. */
  readonly isAlwaysBeside: boolean;
}

const SET_BY_KUBELET =
  'It has been deprecated since 1.14. The kubelet still sets it, but has stopped once before (in 1.19), and pods that required it then failed with NodeAffinity after a reboot.';
const SET_BY_PROVIDER =
  'It has been deprecated since 1.17. The kubelet does not set it, so whether a new node has it depends on the cloud provider.';
const REMOVED_BY_KUBEADM =
  'From 1.24 kubeadm removes this label, and taints control plane nodes with the new name.';
const LONG_GONE = 'Nodes no longer get this taint, so tolerating it does nothing.';

/** Labels and taints of nodes that have a newer name. */
export const DEPRECATED_NODE_KEYS: ReadonlyMap<string, DeprecatedNodeKey> = new Map(
  (
    [
      ['beta.kubernetes.io/os', 'kubernetes.io/os', 14, SET_BY_KUBELET],
      ['beta.kubernetes.io/arch', 'kubernetes.io/arch', 14, SET_BY_KUBELET],
      ['beta.kubernetes.io/instance-type', 'node.kubernetes.io/instance-type', 17, SET_BY_PROVIDER],
      [BETA_ZONE_LABEL, ZONE_LABEL, 17, SET_BY_PROVIDER],
      [
        'failure-domain.beta.kubernetes.io/region',
        'topology.kubernetes.io/region',
        17,
        SET_BY_PROVIDER,
      ],
      [MASTER_ROLE, CONTROL_PLANE_ROLE, 20, REMOVED_BY_KUBEADM],
      ['node.alpha.kubernetes.io/notReady', 'node.kubernetes.io/not-ready', 8, LONG_GONE],
      ['node.alpha.kubernetes.io/unreachable', 'node.kubernetes.io/unreachable', 9, LONG_GONE],
    ] as const
  ).map(([key, replacement, since, status]) => [
    key,
    { key, replacement, since, status, isAlwaysBeside: key.includes('beta.') },
  ]),
);

/** Returns the deprecated keys that occur as whole words in a text, such as a selector string. */
export function deprecatedKeysIn(text: string): DeprecatedNodeKey[] {
  if (!text.includes('kubernetes.io/')) return [];
  return (text.match(/[\w./-]+/g) ?? []).flatMap((word) => DEPRECATED_NODE_KEYS.get(word) ?? []);
}

/** Gives the newer name to each label in a text whose two names have the same values. */
export function withSynonymsRenamed(text: string): string {
  return deprecatedKeysIn(text)
    .filter(({ isAlwaysBeside }) => isAlwaysBeside)
    .reduce((renamed, { key, replacement }) => renamed.replaceAll(key, replacement), text);
}
