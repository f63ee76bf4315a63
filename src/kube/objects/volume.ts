import { isPlaceholder } from '../../base/placeholder.ts';
import { readNodeTerms } from '../nodes/node-selection.ts';
import { readLabels } from './labels.ts';
import { annotationOf, type KubeObject } from './object.ts';
import { parseQuantity } from './quantity.ts';
import type { Selector } from './selector.ts';
import type { Provisioning } from './storage-class.ts';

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
  /** How it gets its volume, if the input does not show that volume. */
  readonly provisioning: Provisioning | undefined;
}

/** A local disk pins its pods to its node, and NFS ignores access modes, so neither is attached. */
export function isNeverAttached({ field }: KubeObject): boolean {
  return ['local', 'hostPath', 'nfs'].some((type) => field.get('spec', type).isSet);
}

/** What is known of the volume that a claim has or will get. */
export interface Binding {
  /** The volume, if it can only be one. */
  readonly volume: KubeObject | undefined;
  /** Whether every volume that it may get is one that is never attached. */
  readonly needsNoAttach: boolean;
  /** How a new volume is made, if no volume in the input fits the claim. */
  readonly provisioning?: Provisioning | undefined;
}

/** Returns the class that a claim or a volume names. The old annotation wins over the field. */
export function classNameOf({ field }: Pick<KubeObject, 'field'>): string | undefined {
  return (
    annotationOf(field, 'volume.beta.kubernetes.io/storage-class').text() ??
    field.get('spec', 'storageClassName').text()
  );
}

/** Whether a volume may have the size and the modes that a claim asks for. */
export function satisfiesClaim(volume: KubeObject, claim: KubeObject): boolean {
  const [offered, wanted] = [volume.field.get('spec'), claim.field.get('spec')];
  const size = parseQuantity(offered.valueAt('capacity', 'storage'));
  const request = parseQuantity(wanted.valueAt('resources', 'requests', 'storage'));
  const modes = offered.get('accessModes').texts();
  return (
    (size === undefined || request === undefined || size >= request) &&
    (offered.valueAt('volumeMode') === 'Block') === (wanted.valueAt('volumeMode') === 'Block') &&
    wanted
      .get('accessModes')
      .texts()
      .every((mode) => modes.includes(mode) || [mode, ...modes].some(isPlaceholder))
  );
}

export function readClaim(
  claim: Pick<KubeObject, 'field' | 'namespace' | 'name'>,
  { volume, needsNoAttach, provisioning }: Binding,
  storageClass: KubeObject | undefined,
): Claim {
  const { field } = claim;
  const modes = field.get('spec', 'accessModes').texts();
  const labels = volume ? [...readLabels(volume.field.get('metadata', 'labels'))] : [];

  return {
    id: `${claim.namespace}/${claim.name}`,
    nodeTerms: volume
      ? readNodeTerms(volume.field.get('spec', 'nodeAffinity', 'required', 'nodeSelectorTerms'))
      : (provisioning?.allowed ?? [[]]),
    provisioning,
    zones: new Map(
      labels.flatMap(([key, value]) => {
        const level = TOPOLOGY_LABEL.exec(key)?.[1];
        return level ? [[level, value.split('__')] as const] : [];
      }),
    ),
    sharing: sharingOf(modes, needsNoAttach || provisioning?.reach === 'node'),
    fault: faultOf(claim, storageClass),
  };
}

function sharingOf(accessModes: readonly string[], needsNoAttach: boolean): Claim['sharing'] {
  if (accessModes.includes('ReadWriteOncePod')) return 'one-pod';
  return !needsNoAttach && accessModes.join() === 'ReadWriteOnce' ? 'one-node' : 'any';
}

function faultOf(
  { field, name }: Pick<KubeObject, 'field' | 'name'>,
  storageClass: KubeObject | undefined,
): string | undefined {
  if (field.get('metadata', 'deletionTimestamp').isSet) return `its claim ${name} is being deleted`;
  const waitsForPod = storageClass?.field.get('volumeBindingMode').value === 'WaitForFirstConsumer';
  // A class that the claim names and the input lacks may be one that waits for the pod.
  const mayWaitForPod =
    waitsForPod || (!storageClass && Boolean(field.get('spec', 'storageClassName').text()));
  const isPending = field.get('status', 'phase').value === 'Pending';
  return isPending && !mayWaitForPod ? `its claim ${name} is not bound` : undefined;
}
