import type { KubeVersion } from '../versions/version.ts';

export interface DeprecatedNodeKey {
  readonly key: string;
  readonly replacement: string;
  /** What has become of it. */
  readonly status: string;
  /** The release from which nodes have the new one. */
  readonly since: KubeVersion;
  /** Whatever sets the old one also sets the new, with the same value. */
  readonly isAlwaysBeside: boolean;
}

const SET_BY_KUBELET =
  'It has been deprecated since 1.14. The kubelet still sets it, but has stopped once before (in 1.19), and pods that required it then failed with NodeAffinity after a reboot.';
const SET_BY_PROVIDER =
  'It has been deprecated since 1.17. The kubelet does not set it, so whether a new node has it depends on the cloud provider.';
const LONG_GONE = 'Nodes no longer get this taint, so tolerating it does nothing.';

/** Labels and taints of nodes that have a newer name. */
export const DEPRECATED_NODE_KEYS: ReadonlyMap<string, DeprecatedNodeKey> = new Map(
  (
    [
      ['beta.kubernetes.io/os', 'kubernetes.io/os', 14, SET_BY_KUBELET],
      ['beta.kubernetes.io/arch', 'kubernetes.io/arch', 14, SET_BY_KUBELET],
      ['beta.kubernetes.io/instance-type', 'node.kubernetes.io/instance-type', 17, SET_BY_PROVIDER],
      [
        'failure-domain.beta.kubernetes.io/zone',
        'topology.kubernetes.io/zone',
        17,
        SET_BY_PROVIDER,
      ],
      [
        'failure-domain.beta.kubernetes.io/region',
        'topology.kubernetes.io/region',
        17,
        SET_BY_PROVIDER,
      ],
      [
        'node-role.kubernetes.io/master',
        'node-role.kubernetes.io/control-plane',
        20,
        'From 1.24 kubeadm removes this label, and taints control plane nodes with the new name.',
      ],
      ['node.alpha.kubernetes.io/notReady', 'node.kubernetes.io/not-ready', 8, LONG_GONE],
      ['node.alpha.kubernetes.io/unreachable', 'node.kubernetes.io/unreachable', 9, LONG_GONE],
    ] as const
  ).map(([key, replacement, since, status]) => [
    key,
    { key, replacement, since, status, isAlwaysBeside: key.includes('beta.') },
  ]),
);

/** The deprecated keys that stand as whole words in a text, such as a selector string. */
export function deprecatedKeysIn(text: string): DeprecatedNodeKey[] {
  if (!text.includes('kubernetes.io/')) return [];
  return (text.match(/[\w./-]+/g) ?? []).flatMap((word) => DEPRECATED_NODE_KEYS.get(word) ?? []);
}
