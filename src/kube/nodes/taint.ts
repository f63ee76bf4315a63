import type { Field } from '../../base/field.ts';
import { mayEqual } from '../../base/placeholder.ts';
import { labelText } from '../objects/labels.ts';
import { isExtendedResource } from '../pods/resources.ts';

export interface Taint {
  readonly key: string;
  readonly value: string;
  readonly effect: string;
}

export interface Toleration extends Taint {
  readonly matchesAnyValue: boolean;
}

export const CORDON: Taint = {
  key: 'node.kubernetes.io/unschedulable',
  value: '',
  effect: 'NoSchedule',
};

export const TOLERATES_ALL: Toleration = { key: '', value: '', effect: '', matchesAnyValue: true };

const textOf = ({ isSet, value }: Field) => (isSet ? labelText(value) : '');

/** Reads a Node's mapping, or the "key=value:NoSchedule" form of kubectl and kOps. */
export function readTaint(field: Field): Taint {
  const written = field.text();
  if (written === undefined)
    return {
      key: textOf(field.get('key')),
      value: textOf(field.get('value')),
      effect: textOf(field.get('effect')),
    };
  return parseTaint(written);
}

export function parseTaint(written: string): Taint {
  const [, key = '', value = '', effect = 'NoSchedule'] =
    /^([^=:]*)(?:=([^:]*))?(?::(.*))?$/.exec(written) ?? [];
  return { key, value, effect };
}

export function readTolerations(field: Field): Toleration[] {
  if (field.text() !== undefined) return [TOLERATES_ALL];
  return field.items().map((item) => ({
    ...readTaint(item),
    matchesAnyValue: item.get('operator').value === 'Exists',
  }));
}

/** The DaemonSet controller adds these, so that its pods run on cordoned or unhealthy nodes. */
export const DAEMON_TOLERATIONS: readonly Toleration[] = [
  'not-ready',
  'unreachable',
  'disk-pressure',
  'memory-pressure',
  'pid-pressure',
  'unschedulable',
].map((name) => ({ ...TOLERATES_ALL, key: `node.kubernetes.io/${name}` }));

/** Managed providers run ExtendedResourceToleration, so requesting a GPU tolerates its taint. */
export function tolerationsForDevice(resource: string): Toleration[] {
  return isExtendedResource(resource)
    ? [{ key: resource, value: '', effect: 'NoSchedule', matchesAnyValue: true }]
    : [];
}

/** Whether any of the tolerations matches the taint. A placeholder matches anything. */
export function toleratesTaint(tolerations: readonly Toleration[], taint: Taint): boolean {
  return tolerations.some(
    ({ key, value, effect, matchesAnyValue }) =>
      (effect === '' || mayEqual(effect, taint.effect)) &&
      (key === '' || mayEqual(key, taint.key)) &&
      (matchesAnyValue || mayEqual(value, taint.value)),
  );
}

/** PreferNoSchedule only lowers a node's score. */
export function blocksScheduling({ effect }: Taint): boolean {
  return effect === 'NoSchedule' || effect === 'NoExecute';
}

/** Whether Kubernetes or an autoscaler adds the taint temporarily, not to reserve the node. */
export function isKnownEphemeralTaint({ key }: Taint): boolean {
  return /^(node\.(cloudprovider\.)?kubernetes\.io\/|karpenter\.sh\/(disrupt|unregistered))|ClusterAutoscaler$/.test(
    key,
  );
}

export function formatTaint({ key, value, effect }: Taint): string {
  return `${key}${value === '' ? '' : `=${value}`}:${effect}`;
}
