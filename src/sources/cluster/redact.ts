import { getOrCreate } from '../../base/collections.ts';
import { isMapping, type Mapping } from '../../base/field.ts';
import { numberedRedaction } from '../../base/placeholder.ts';
import {
  APPLIED_VERSION_ANNOTATION,
  LAST_APPLIED_ANNOTATION,
  versionInLastApplied,
} from '../../inventory/snapshot.ts';
import { redactObject } from '../../kube/objects/redact.ts';

/** Removes, in place, the fields that make up most of a live object's size and that we never read. */
export function withoutBulk(object: Mapping): Mapping {
  const { metadata, status } = object;
  if (isMapping(metadata) && 'managedFields' in metadata) metadata['managedFields'] = undefined;
  if (isMapping(status) && 'images' in status) status['images'] = undefined;
  return object;
}

/** Returns a function that copies the objects of one snapshot, with only what the model reads. */
export function snapshotRedactor(): (object: Mapping) => unknown {
  const numbers = new Map<string, number>();
  const replace = (hidden: string) =>
    numberedRedaction(getOrCreate(numbers, hidden, () => numbers.size + 1));
  return (object) => redactObject(withAppliedVersion(object), replace);
}

function withAppliedVersion(object: Mapping): Mapping {
  const { metadata } = object;
  if (!isMapping(metadata) || !isMapping(metadata['annotations'])) return object;
  const { [LAST_APPLIED_ANNOTATION]: manifest, ...others } = metadata['annotations'];
  const applied = versionInLastApplied(manifest);
  const annotations = applied ? { ...others, [APPLIED_VERSION_ANNOTATION]: applied } : others;
  return { ...object, metadata: { ...metadata, annotations } };
}
