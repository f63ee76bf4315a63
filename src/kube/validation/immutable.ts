import { compareText } from '../../base/collections.ts';
import { childOf, type Field, isMapping, type Key, pathStartsWith } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { readWorkload } from '../kinds/registry.ts';
import { hookOf } from '../objects/hook.ts';
import { identityOf, type KubeObject, typeOf } from '../objects/object.ts';
import { parseQuantity } from '../objects/quantity.ts';
import { formatSelector } from '../objects/selector.ts';

export interface ImmutableChange {
  /** The usual name of the immutable field, such as "spec.selector". */
  readonly what: string;
  /** The innermost field that differs. */
  readonly field: Field;
  readonly before: unknown;
  readonly after: unknown;
}

/** Returns the changes between two versions of an object that the API server would refuse. */
export function immutableChanges(before: KubeObject, after: KubeObject): ImmutableChange[] {
  const changes = immutablePaths(before, after).flatMap((path) => {
    const what = path.join('.');
    const difference = differenceOf(before.field.get(...path).value, after.field.get(...path));
    return difference ? [{ what, ...difference }] : [];
  });
  return [...selectorChange(before, after), ...changes, ...shrunkClaim(before, after)];
}

/** Names the immutable part that keeps an edit at `path` from applying to an existing object. */
export function immutablePartOf(
  before: KubeObject,
  after: KubeObject,
  path: readonly Key[],
): string | undefined {
  if (hookOf(before) || identityOf(before) === undefined) return undefined;
  // The API server rejects an empty selector, so this object cannot have been applied.
  if (before.group === 'apps' && readWorkload(before)?.selector?.length === 0) return undefined;
  const whole = WHOLLY_IMMUTABLE.get(typeOf(before));
  return whole && pathStartsWith(path, whole)
    ? whole.join('.')
    : immutableChanges(before, after)[0]?.what;
}

/** Parts in which so little can change that we treat them as wholly immutable. */
const WHOLLY_IMMUTABLE = new Map([
  ['Pod', ['spec']],
  ['Job', ['spec', 'template']],
  ['PersistentVolume', ['spec', 'nodeAffinity']],
]);

const inSpec = (...keys: readonly string[]) => keys.map((key) => ['spec', key]);

function immutablePaths(before: KubeObject, after: KubeObject): string[][] {
  // Where the server fills in what is left out, only two written values can be compared.
  const ifSetInBoth = (paths: string[][]) =>
    paths.filter((path) => [before, after].every(({ field }) => field.get(...path).isSet));
  // An empty value is still waiting for the server's choice.
  const ifNonEmptyInBoth = (paths: string[][]) =>
    paths.filter((path) => [before, after].every(({ field }) => field.get(...path).text()));
  switch (typeOf(after)) {
    case 'StatefulSet':
      return inSpec('serviceName', 'podManagementPolicy', 'volumeClaimTemplates');
    case 'Job':
      // A live Job's template is full of defaults, and a suspended one may change in part.
      if (before.isLive || before.field.get('spec', 'suspend').value === true) return [];
      return [
        ...inSpec('template', 'completionMode'),
        ...(before.field.get('spec', 'completionMode').value === 'Indexed'
          ? []
          : ifSetInBoth(inSpec('completions'))),
      ];
    case 'Service':
      return after.field.get('spec', 'clusterIP').value === 'None' &&
        before.field.get('spec', 'type').value !== 'ExternalName'
        ? inSpec('clusterIP')
        : ifNonEmptyInBoth(inSpec('clusterIP'));
    case 'PersistentVolumeClaim':
      return [
        ...inSpec('accessModes', 'volumeMode'),
        ...ifSetInBoth(inSpec('storageClassName')),
        ...ifNonEmptyInBoth(inSpec('volumeName')),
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

function selectorChange(before: KubeObject, after: KubeObject): ImmutableChange[] {
  if (after.apiVersion !== 'apps/v1') return [];
  const [old, current] = [readWorkload(before), readWorkload(after)];
  if (!old?.selector || !current?.selector) return [];
  const [was, is] = [old.selector, current.selector].map((selector) =>
    formatSelector(selector.toSorted((a, b) => compareText(a.key, b.key))),
  );
  if (isPlaceholder(was) || isPlaceholder(is)) return [];
  const what = 'spec.selector';
  const difference = differenceOf(old.selectorField.value, current.selectorField);
  if (was !== is)
    return [{ what, field: difference?.field ?? current.selectorField, before: was, after: is }];
  // The server compares how the selector is written, not what it selects.
  return difference && old.selectorField.key === 'selector' ? [{ what, ...difference }] : [];
}

function shrunkClaim(before: KubeObject, after: KubeObject): ImmutableChange[] {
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
  ['expirationSeconds', [3600]],
  ['divisor', [0, '0']],
  ['path', ['/']],
  ['scheme', ['HTTP']],
  ['periodSeconds', [10]],
  ['timeoutSeconds', [1]],
  ['successThreshold', [1]],
  ['failureThreshold', [3]],
]);

/** Mappings whose keys are the user's own, and so have no defaults. */
const FREE_FORM = /^(labels|matchLabels|annotations|nodeSelector|parameters|data|binaryData)$/;
/** Go cannot tell 0, false and "" from absent, except in and below these, which are pointers. */
const KEEPS_ZERO =
  /^(securityContext|storageClassName|terminationGracePeriodSeconds|automountServiceAccountToken)$/;
const AMOUNT = /^(requests|limits|sizeLimit|divisor)$/;

function differenceOf(before: unknown, field: Field): Omit<ImmutableChange, 'what'> | undefined {
  const after = field.value;
  if (before === after || isPlaceholder(before) || isPlaceholder(after)) return undefined;
  const keys = keysOf(before, after);
  if (keys) {
    for (const key of keys) {
      if (ACCOUNT_KEYS.includes(key) && accountOf(before) === accountOf(after)) continue;
      const difference = differenceOf(childOf(before, key), field.get(key));
      if (difference) return difference;
    }
    return undefined;
  }
  return meanTheSame(before, after, field) ? undefined : { field, before, after };
}

function meanTheSame(a: unknown, b: unknown, { key = '', parent }: Field): boolean {
  const parentKey = String(parent?.key);
  const isAt = (keys: RegExp) => keys.test(String(key)) || keys.test(parentKey);
  // A null is dropped by some clients, and becomes the empty value with others.
  if ((a === null && !b) || (b === null && !a)) return true;
  if (typeof key === 'number' || FREE_FORM.test(parentKey)) return false;

  const keepsZero = isAt(KEEPS_ZERO) || isAt(AMOUNT);
  const [old, current] = [a, b].map((value) => (keepsZero ? value : value || null) ?? undefined);
  if (old === undefined || current === undefined) {
    return old === current || (DEFAULTS.get(key)?.includes(old ?? current) ?? false);
  }
  return isAt(AMOUNT) && parseQuantity(old) === parseQuantity(current);
}

/** Two names of one field; the server copies whichever is written to the other. */
const ACCOUNT_KEYS: readonly Key[] = ['serviceAccountName', 'serviceAccount'];

function accountOf(podSpec: unknown): unknown {
  return ACCOUNT_KEYS.map((key) => childOf(podSpec, key)).find(Boolean);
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
