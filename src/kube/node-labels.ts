export interface DeprecatedNodeKey {
  readonly key: string;
  readonly replacement: string;
  /** What has become of it. */
  readonly status: string;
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
      ['beta.kubernetes.io/os', 'kubernetes.io/os', SET_BY_KUBELET],
      ['beta.kubernetes.io/arch', 'kubernetes.io/arch', SET_BY_KUBELET],
      ['beta.kubernetes.io/instance-type', 'node.kubernetes.io/instance-type', SET_BY_PROVIDER],
      ['failure-domain.beta.kubernetes.io/zone', 'topology.kubernetes.io/zone', SET_BY_PROVIDER],
      [
        'failure-domain.beta.kubernetes.io/region',
        'topology.kubernetes.io/region',
        SET_BY_PROVIDER,
      ],
      [
        'node-role.kubernetes.io/master',
        'node-role.kubernetes.io/control-plane',
        'From 1.24 kubeadm removes this label, and taints control plane nodes with the new name.',
      ],
      ['node.alpha.kubernetes.io/notReady', 'node.kubernetes.io/not-ready', LONG_GONE],
      ['node.alpha.kubernetes.io/unreachable', 'node.kubernetes.io/unreachable', LONG_GONE],
    ] as const
  ).map(([key, replacement, status]) => [key, { key, replacement, status }]),
);

/** The deprecated keys that stand as whole words in a text, such as a selector string. */
export function deprecatedKeysIn(text: string): DeprecatedNodeKey[] {
  if (!text.includes('kubernetes.io/')) return [];
  return (text.match(/[\w./-]+/g) ?? []).flatMap((word) => DEPRECATED_NODE_KEYS.get(word) ?? []);
}
