import { type Field, isMapping, type Mapping } from '../base/field.ts';
import { groupOf, type KubeObject, typeOf } from '../kube/objects/object.ts';
import type { ImmutableFields, Ref } from './step.ts';

const SET_BY_SERVER = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
];

export function refTo(object: KubeObject): Ref {
  return { kind: typeOf(object), name: object.name };
}

export function refOf(object: Field): Ref {
  const group = groupOf(object.get('apiVersion').text() ?? '');
  const kind = typeOf({ group, kind: object.get('kind').text() ?? '' });
  return { kind, name: object.get('metadata', 'name').text() ?? '' };
}

export function isSameRef(a: Ref, b: Ref): boolean {
  return a.kind === b.kind && a.name === b.name;
}

export function mappingOf({ value }: Field): Mapping {
  return isMapping(value) ? value : {};
}

/** Wraps objects in a List, so that kubectl can read them all from its input. */
export function listOf(items: readonly unknown[]): Mapping {
  return { apiVersion: 'v1', kind: 'List', items };
}

export function labelsOf(field: Field): Record<string, string> {
  return Object.fromEntries(field.entries().map(([key, label]) => [key, label.text() ?? '']));
}

export function without<Value>(mapping: Record<string, Value>, ...keys: readonly string[]) {
  return Object.fromEntries(Object.entries(mapping).filter(([key]) => !keys.includes(key)));
}

/** Returns a manifest that recreates a live object, with its labels, annotations and field owners. */
export function manifestOf(live: Field): Mapping {
  const metadata = live.get('metadata');
  const finalizers = metadata
    .get('finalizers')
    .texts()
    .filter((each) => each !== 'orphan');
  return {
    ...without(mappingOf(live), 'status'),
    metadata: {
      ...without(mappingOf(metadata), ...SET_BY_SERVER, 'finalizers'),
      ...(finalizers.length > 0 && { finalizers }),
    },
  };
}

/**
 * Like `manifestOf`, with Helm as the only field manager. Helm 4 refuses to roll back a field that
 * another manager owns, as `kubectl scale` owns the replicas.
 */
export function helmOwnedManifestOf(live: Field): Mapping {
  const manifest = manifestOf(live);
  const managedFields = live
    .get('metadata', 'managedFields')
    .items()
    .filter((owner) => owner.get('manager').value === 'helm')
    .map(({ value }) => value);
  const metadata = manifest['metadata'];
  return { ...manifest, metadata: { ...(isMapping(metadata) && metadata), managedFields } };
}

export function immutableFieldsOf(workload: Field): ImmutableFields {
  const claims = workload.get('spec', 'volumeClaimTemplates').items();
  return {
    selector: mappingOf(workload.get('spec', 'selector')),
    claimLabels: claims.map((claim) => labelsOf(claim.get('metadata', 'labels'))),
  };
}

export function withImmutableFields(
  workload: Field,
  { selector, claimLabels }: ImmutableFields,
): Mapping {
  const spec = workload.get('spec');
  const claims = spec
    .get('volumeClaimTemplates')
    .items()
    .map((claim, index) => ({
      ...mappingOf(claim),
      metadata: { ...mappingOf(claim.get('metadata')), labels: claimLabels[index] },
    }));
  return {
    ...mappingOf(workload),
    spec: {
      ...mappingOf(spec),
      selector,
      ...(claims.length > 0 && { volumeClaimTemplates: claims }),
    },
  };
}

/** Returns the JSON merge patch that turns one mapping into another. */
export function mergePatch(from: Mapping, to: Mapping): Mapping {
  const removed = Object.keys(from)
    .filter((key) => !(key in to))
    .map((key) => [key, null]);
  const changed = Object.entries(to).flatMap(([key, value]) => {
    const old = from[key];
    if (JSON.stringify(old) === JSON.stringify(value)) return [];
    return [[key, isMapping(old) && isMapping(value) ? mergePatch(old, value) : value]];
  });
  return Object.fromEntries([...changed, ...removed]);
}
