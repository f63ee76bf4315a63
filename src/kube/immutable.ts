import { compareText } from '../source/collections.ts';
import { childOf, type Field, isMapping, type Key } from '../source/field.ts';
import { isPlaceholder } from '../source/placeholder.ts';
import { type KubeObject, typeOf } from './object.ts';
import { parseQuantity } from './quantity.ts';
import { formatSelector } from './selector.ts';
import { readWorkload } from './workload.ts';

export interface FixedChange {
  /** What cannot change, as people call it: "spec.selector". */
  readonly what: string;
  /** The innermost field that differs. */
  readonly field: Field;
  readonly before: unknown;
  readonly after: unknown;
}

/** Changes between two versions of one object that the API server refuses to make. */
export function fixedChanges(before: KubeObject, after: KubeObject): FixedChange[] {
  const fixed = fixedPaths(before, after).flatMap((path) => {
    const what = path.join('.');
    const difference = differenceOf(before.field.get(...path).value, after.field.get(...path));
    return difference ? [{ what, ...difference }] : [];
  });
  return [...selectorChange(before, after), ...fixed, ...shrunkClaim(before, after)];
}

const inSpec = (...keys: readonly string[]) => keys.map((key) => ['spec', key]);

function fixedPaths(before: KubeObject, after: KubeObject): string[][] {
  // Where the server fills in what is left out, only two written values can be compared.
  const ifBothWrite = (paths: string[][]) =>
    paths.filter((path) => [before, after].every(({ field }) => field.get(...path).isSet));
  switch (typeOf(after)) {
    case 'StatefulSet':
      return inSpec('serviceName', 'podManagementPolicy', 'volumeClaimTemplates');
    case 'Job':
      // A live Job's template is full of defaults, and a suspended one may change in part.
      if (before.isLive || before.field.get('spec', 'suspend').value === true) return [];
      return inSpec('template', 'completionMode');
    case 'Service':
      return after.field.get('spec', 'clusterIP').value === 'None' &&
        before.field.get('spec', 'type').value !== 'ExternalName'
        ? inSpec('clusterIP')
        : ifBothWrite(inSpec('clusterIP')).filter((path) =>
            [before, after].every(({ field }) => field.get(...path).text()),
          );
    case 'PersistentVolumeClaim':
      return [
        ...inSpec('accessModes', 'volumeMode'),
        ...ifBothWrite(inSpec('storageClassName', 'volumeName')),
      ];
    case 'RoleBinding':
    case 'ClusterRoleBinding':
      return [
        ['roleRef', 'kind'],
        ['roleRef', 'name'],
      ];
    case 'StorageClass':
      return [['provisioner'], ['parameters'], ['reclaimPolicy'], ['volumeBindingMode']];
    case 'ConfigMap':
      return before.field.get('immutable').value === true ? [['data'], ['binaryData']] : [];
    default:
      return [];
  }
}

function selectorChange(before: KubeObject, after: KubeObject): FixedChange[] {
  if (after.apiVersion !== 'apps/v1') return [];
  const [old, current] = [readWorkload(before), readWorkload(after)];
  if (!old?.selector || !current?.selector) return [];
  const [was, is] = [old.selector, current.selector].map((selector) =>
    formatSelector(selector.toSorted((a, b) => compareText(a.key, b.key))),
  );
  if (was === is || isPlaceholder(was) || isPlaceholder(is)) return [];
  const field =
    differenceOf(old.selectorField.value, current.selectorField)?.field ?? current.selectorField;
  return [{ what: 'spec.selector', field, before: was, after: is }];
}

function shrunkClaim(before: KubeObject, after: KubeObject): FixedChange[] {
  if (typeOf(after) !== 'PersistentVolumeClaim') return [];
  const path = ['spec', 'resources', 'requests', 'storage'];
  const [old, field] = [before.field.get(...path), after.field.get(...path)];
  const [was, is] = [parseQuantity(old.value), parseQuantity(field.value)];
  if (was === undefined || is === undefined || is >= was) return [];
  return [{ what: path.join('.'), field, before: old.value, after: field.value }];
}

/** Values that the server fills in, so that writing them out or dropping them changes nothing. */
const DEFAULTS = new Map<Key, readonly unknown[]>([
  ['apiVersion', ['v1']],
  ['kind', ['PersistentVolumeClaim']],
  ['phase', ['Pending']],
  ['volumeMode', ['Filesystem']],
  ['podManagementPolicy', ['OrderedReady']],
  ['completionMode', ['NonIndexed']],
  ['reclaimPolicy', ['Delete']],
  ['volumeBindingMode', ['Immediate']],
  ['imagePullPolicy', ['IfNotPresent', 'Always']],
  ['protocol', ['TCP']],
  ['dnsPolicy', ['ClusterFirst']],
  ['schedulerName', ['default-scheduler']],
  ['terminationGracePeriodSeconds', [30]],
  ['terminationMessagePath', ['/dev/termination-log']],
  ['terminationMessagePolicy', ['File']],
  ['defaultMode', [0o644]],
]);

function differenceOf(before: unknown, field: Field): Omit<FixedChange, 'what'> | undefined {
  const after = field.value;
  if (before === after || isPlaceholder(before) || isPlaceholder(after)) return undefined;
  const keys = keysOf(before, after);
  if (keys) {
    for (const key of keys) {
      const difference = differenceOf(childOf(before, key), field.get(key));
      if (difference) return difference;
    }
    return undefined;
  }
  const [old, current] = [before ?? undefined, after ?? undefined];
  if (old === undefined || current === undefined) {
    const written = old ?? current;
    const isDefault = !written || DEFAULTS.get(field.key ?? '')?.includes(written);
    return isDefault ? undefined : { field, before, after };
  }
  const isAmount = field.parent?.key === 'requests' || field.parent?.key === 'limits';
  return isAmount && parseQuantity(old) === parseQuantity(current)
    ? undefined
    : { field, before, after };
}

function keysOf(...values: readonly unknown[]): Iterable<Key> | undefined {
  const collections = values.filter((value) => isMapping(value) || Array.isArray(value));
  if (collections.length === 0) return undefined;
  return new Set(
    collections.flatMap((value): Key[] =>
      Array.isArray(value) ? [...value.keys()] : Object.keys(value),
    ),
  );
}
