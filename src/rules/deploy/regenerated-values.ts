import type { Field } from '../../base/field.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { claimsOf } from '../../kube/pods/pod.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { settingsHabitsOf } from '../../products/settings-habits.ts';

/** A value that each deploy generates anew. */
export interface NewValue {
  readonly key: string;
  readonly field: Field;
  /** What it is called: its key, the variables that take it, and the settings in a file that hold it. */
  readonly names: readonly string[];
  readonly isCertificate: boolean;
  readonly readers: readonly Reader[];
}

interface Reader {
  readonly workload: Workload;
  readonly field: Field;
  readonly image: string;
  /** Whether the same deploy replaces its pods. */
  readonly rolls: boolean;
}

/** The ways in which something keeps the old value, the surest and worst first. */
export const OLD_VALUE_USES = [
  'stored',
  'lasting-key',
  'members',
  'may-be-stored',
  'stale',
  'none',
] as const;

export interface OldValueUse {
  readonly type: (typeof OLD_VALUE_USES)[number];
  readonly reader?: Reader | undefined;
}

/** Matches the names of keys whose work outlives a process: encrypted data, tokens and sessions. */
const LASTING_KEY =
  /crypt|cipher|fernet|signing|jwt|hmac|salt|pepper|(secret|master|app|private).?key|(session|cookie|csrf|token|auth|otp).?(secret|key)/i;
/** An access key's secret half is a password. */
const ACCESS_KEY = /access|s3|minio|aws/i;
const SHARED_BY_MEMBERS = /erlang|key.?file|replica.?set.?key|gossip|cluster/i;

export function isCredential(name: string): boolean {
  return /pass|pwd|secret|token|key|cookie/i.test(name) || LASTING_KEY.test(name);
}

export function oldValueUseOf(
  { names, isCertificate, readers }: NewValue,
  inventory: Inventory,
): OldValueUse {
  const isNamed = (pattern: RegExp) => names.some((name) => pattern.test(name));
  const member = readers.find(
    ({ workload }) =>
      workload.controller === 'stateful' && (inventory.scaleOf(workload).ceiling ?? 1) > 1,
  );
  const stale = readers.find(({ rolls }) => !rolls);
  if (isCertificate) {
    // A certificate that only outsiders check can change, but peers must trust one authority.
    const isShared = new Set(readers.map(({ workload }) => workload)).size > 1;
    if (member) return { type: 'members', reader: member };
    return isShared && stale ? { type: 'stale', reader: stale } : { type: 'none' };
  }
  if (member && isNamed(SHARED_BY_MEMBERS)) return { type: 'members', reader: member };
  if (isNamed(LASTING_KEY) && !isNamed(ACCESS_KEY))
    return { type: 'lasting-key', reader: readers[0] };
  const withVolume = (passwords: 'stored' | undefined) =>
    readers.find(
      ({ workload, image }) =>
        hasVolume(workload) && settingsHabitsOf(image).passwords === passwords,
    );
  const stores = isNamed(SHARED_BY_MEMBERS) ? undefined : withVolume('stored');
  if (stores) return { type: 'stored', reader: stores };
  if (member) return { type: 'members', reader: member };
  const mayStore = withVolume(undefined);
  if (mayStore) return { type: 'may-be-stored', reader: mayStore };
  return stale ? { type: 'stale', reader: stale } : { type: 'none' };
}

function hasVolume({ spec, pod }: Workload): boolean {
  return spec.get('volumeClaimTemplates').items().length > 0 || claimsOf(pod).length > 0;
}
