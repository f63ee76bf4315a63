import { textWithoutCredentials, withoutCredentials } from '../../base/credentials.ts';
import { isMapping, type Mapping } from '../../base/field.ts';
import { REDACTED } from '../../base/placeholder.ts';
import {
  APPLIED_VERSION_ANNOTATION,
  LAST_APPLIED_ANNOTATION,
  versionInLastApplied,
} from '../../inventory/snapshot.ts';

/** Removes, in place, the fields that make up most of a live object's size and that we never read. */
export function withoutBulk(object: Mapping): Mapping {
  const { metadata, status } = object;
  if (isMapping(metadata) && 'managedFields' in metadata) metadata['managedFields'] = undefined;
  if (isMapping(status) && 'images' in status) status['images'] = undefined;
  return object;
}

/** Annotations can hold whole manifests and tokens, so only those that decide something keep their values. */
const KEPT_ANNOTATIONS = [
  'argocd.argoproj.io/hook',
  'argocd.argoproj.io/sync-options',
  'autoscaling.keda.sh/',
  'cluster-autoscaler.kubernetes.io/',
  'controller.kubernetes.io/',
  'deployment.kubernetes.io/',
  'helm.sh/',
  'karpenter.sh/',
  'meta.helm.sh/',
  'prometheus.io/scrape',
  'scaledobject.keda.sh/',
  'seatrial.dev/',
];

/**
 * Fields that may hold any text, each with the names of the fields that it appears under. They cover
 * the environment, headers, Argo's analyses, storage drivers' options and termination messages.
 */
const FREE_FORM = new Map([
  ['value', ['env', 'httpHeaders', 'set', 'add', 'args']],
  ['message', ['terminated', 'waiting']],
  ['parameters', ['']],
  ['mountOptions', ['', 'spec']],
  ['volumeAttributes', ['csi']],
  ['options', ['flexVolume']],
  ['plugins', ['trafficRouting']],
  ['config', ['plugin']],
  ['url', ['clientConfig']],
  ['caBundle', ['clientConfig']],
]);

/** These headers keep their values, since they decide which server answers a probe, and how. */
const PLAIN_HEADER = /^(host|accept|user-agent|x-forwarded-(proto|host))$/i;
/** The other settings of a KEDA trigger are addresses, queries and connection strings. */
const TRIGGER_SETTINGS = ['type', 'value', 'containerName'];

/** Returns a copy without credentials, which is safe to save and share. */
export function redacted(object: Mapping): unknown {
  return redactValue(object, '');
}

/** @param name The key of the field that holds the value, or that holds the list it is in. */
function redactValue(value: unknown, name: string): unknown {
  if (typeof value === 'string')
    return name === 'path' || value.includes('://') ? textWithoutCredentials(value) : value;
  if (Array.isArray(value)) return value.map((item) => redactValue(item, name));
  return isMapping(value) ? mapValues(value, (key) => redactField(value, name, key)) : value;
}

function redactField(holder: Mapping, holderName: string, key: string): unknown {
  const value = holder[key];
  if (holderName === 'httpHeaders' && PLAIN_HEADER.test(String(holder['name']))) return value;
  if (FREE_FORM.get(key)?.includes(holderName)) return blanked(value);
  if ((key === 'command' || key === 'args') && isStringList(value))
    return withoutCredentials(value, JSON.stringify([holder['image'], holder['command']]));
  if (key === 'annotations' && isMapping(value)) return redactAnnotations(value);
  if (key === 'metadata' && holderName === 'triggers' && isMapping(value))
    return mapValues(value, (each) => (TRIGGER_SETTINGS.includes(each) ? value[each] : REDACTED));
  return redactValue(value, key);
}

function redactAnnotations({ [LAST_APPLIED_ANNOTATION]: manifest, ...others }: Mapping): Mapping {
  const isKept = (key: string) => KEPT_ANNOTATIONS.some((prefix) => key.startsWith(prefix));
  const annotations = mapValues(others, (key) => (isKept(key) ? others[key] : REDACTED));
  const applied = versionInLastApplied(manifest);
  return applied ? { ...annotations, [APPLIED_VERSION_ANNOTATION]: applied } : annotations;
}

/** Keeps the shape of a value, and redacts every scalar in it. */
function blanked(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(blanked);
  return isMapping(value) ? mapValues(value, (key) => blanked(value[key])) : REDACTED;
}

function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((word) => typeof word === 'string');
}

function mapValues(mapping: Mapping, valueFor: (key: string) => unknown): Mapping {
  return Object.fromEntries(Object.keys(mapping).map((key) => [key, valueFor(key)]));
}
