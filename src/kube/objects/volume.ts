import { readNodeTerms } from '../nodes/node-selection.ts';
import { readLabels } from './labels.ts';
import type { KubeObject } from './object.ts';
import type { Selector } from './selector.ts';

const TOPOLOGY_LABEL = /^(?:topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/;

/** What a PersistentVolumeClaim means for where its pod can run. */
export interface Claim {
  /** The claim's NAMESPACE/NAME. */
  readonly id: string;
  /** The node affinity of its volume. */
  readonly nodeTerms: readonly Selector[];
  /** The values of its volume's topology labels, keyed by "zone" or "region". */
  readonly zones: ReadonlyMap<string, readonly string[]>;
  /** Who can use it at once. The scheduler checks "one-pod"; "one-node" only fails on attach. */
  readonly sharing: 'one-pod' | 'one-node' | 'any';
  /** Why no pod that mounts the claim can be scheduled, or undefined if one can. */
  readonly fault: string | undefined;
}

/** A local disk pins its pods to its node, and NFS ignores access modes, so neither is attached. */
export function isNeverAttached({ field }: KubeObject): boolean {
  return ['local', 'hostPath', 'nfs'].some((type) => field.get('spec', type).isSet);
}

export function readClaim(
  claim: KubeObject,
  volume: KubeObject | undefined,
  storageClass: KubeObject | undefined,
): Claim {
  const { field } = claim;
  const modes = field.get('spec', 'accessModes').texts();
  const isAttached = !volume || !isNeverAttached(volume);
  const labels = volume ? [...readLabels(volume.field.get('metadata', 'labels'))] : [];
  const waitsForPod = storageClass?.field.get('volumeBindingMode').value === 'WaitForFirstConsumer';
  const isUnbound =
    field.get('status', 'phase').value === 'Pending' &&
    !waitsForPod &&
    (storageClass !== undefined || !field.get('spec', 'storageClassName').text());
  return {
    id: `${claim.namespace}/${claim.name}`,
    nodeTerms: volume
      ? readNodeTerms(volume.field.get('spec', 'nodeAffinity', 'required', 'nodeSelectorTerms'))
      : [[]],
    zones: new Map(
      labels.flatMap(([key, value]) => {
        const level = TOPOLOGY_LABEL.exec(key)?.[1];
        return level ? [[level, value.split('__')] as const] : [];
      }),
    ),
    sharing: modes.includes('ReadWriteOncePod')
      ? 'one-pod'
      : isAttached && modes.join() === 'ReadWriteOnce'
        ? 'one-node'
        : 'any',
    fault: field.get('metadata', 'deletionTimestamp').isSet
      ? `its claim ${claim.name} is being deleted`
      : isUnbound
        ? `its claim ${claim.name} is not bound`
        : undefined,
  };
}
