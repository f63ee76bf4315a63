import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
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

/** As a Node has it, or as kubectl and kOps write it: "key=value:NoSchedule". */
export function readTaint(field: Field): Taint {
  const written = field.text();
  if (written === undefined)
    return {
      key: textOf(field.get('key')),
      value: textOf(field.get('value')),
      effect: textOf(field.get('effect')),
    };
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

/** What the DaemonSet controller adds, so that its pods run on nodes that are cordoned or in trouble. */
export const DAEMON_TOLERATIONS: readonly Toleration[] = [
  'not-ready',
  'unreachable',
  'disk-pressure',
  'memory-pressure',
  'pid-pressure',
  'unschedulable',
].map((name) => ({
  key: `node.kubernetes.io/${name}`,
  value: '',
  effect: '',
  matchesAnyValue: true,
}));

/** The managed providers run ExtendedResourceToleration, so that asking for a GPU is enough. */
export function tolerationsForDevice(resource: string): Toleration[] {
  return isExtendedResource(resource)
    ? [{ key: resource, value: '', effect: 'NoSchedule', matchesAnyValue: true }]
    : [];
}

/** A placeholder is given the benefit of the doubt. */
export function toleratesTaint(tolerations: readonly Toleration[], taint: Taint): boolean {
  const same = (a: string, b: string) => a === b || isPlaceholder(a) || isPlaceholder(b);
  return tolerations.some(
    ({ key, value, effect, matchesAnyValue }) =>
      (effect === '' || same(effect, taint.effect)) &&
      (key === '' || same(key, taint.key)) &&
      (matchesAnyValue || same(value, taint.value)),
  );
}

/** PreferNoSchedule only lowers a node's score. */
export function blocksScheduling({ effect }: Taint): boolean {
  return effect === 'NoSchedule' || effect === 'NoExecute';
}

/** Whether Kubernetes or an autoscaler put it there for the moment, and it is not part of what the node is for. */
export function isKnownEphemeralTaint({ key }: Taint): boolean {
  return /^(node\.(cloudprovider\.)?kubernetes\.io\/|karpenter\.sh\/(disrupt|unregistered))|ClusterAutoscaler$/.test(
    key,
  );
}

export function formatTaint({ key, value, effect }: Taint): string {
  return `${key}${value === '' ? '' : `=${value}`}:${effect}`;
}
