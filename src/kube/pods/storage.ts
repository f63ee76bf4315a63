import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import type { Workload } from '../workloads/workload.ts';

/** What the files of a volume outlive. A `settings` volume is written by the kubelet alone. */
export type Lifetime = 'claim' | 'outside' | 'pod' | 'settings' | 'unknown';

/** A claim template, or a volume of the pod that names a claim. */
export interface DeclaredClaim {
  /** The name by which containers mount it. */
  readonly name: Field;
  readonly isTemplate: boolean;
}

const SETTINGS_SOURCES = ['configMap', 'secret', 'projected', 'downwardAPI', 'image'];

export function declaredClaimsOf({ spec, pod }: Workload): DeclaredClaim[] {
  const templates = spec
    .get('volumeClaimTemplates')
    .items()
    .map((each) => ({ name: each.get('metadata', 'name'), isTemplate: true }));
  const claims = [...templates];
  for (const volume of pod.spec.get('volumes').items()) {
    if (!volume.get('persistentVolumeClaim').isSet) continue;
    const name = volume.get('name');
    if (!templates.some((each) => each.name.value === name.value))
      claims.push({ name, isTemplate: false });
  }
  return claims;
}

/** Returns the claims that no container mounts, not even an init container or as a device. */
export function unmountedClaimsOf(workload: Workload): DeclaredClaim[] {
  const claims = declaredClaimsOf(workload);
  if (claims.length === 0) return claims;
  const itemsOf = (list: Field) => (typeof list.value === 'string' ? [list] : list.items());
  const names = ['containers', 'initContainers']
    .flatMap((key) => itemsOf(workload.pod.spec.get(key)))
    .flatMap((container) =>
      typeof container.value === 'string'
        ? [container]
        : ['volumeMounts', 'volumeDevices'].flatMap((key) => itemsOf(container.get(key))),
    )
    .map((mount) => mount.get('name').text());
  if (names.some((name) => name === undefined || isPlaceholder(name))) return [];
  return claims.filter(({ name }) => {
    const text = name.text();
    return text !== undefined && !isPlaceholder(text) && !names.includes(text);
  });
}

/** A claim template replaces a volume of the same name. */
export function lifetimeOf(mount: Field, workload: Workload): Lifetime {
  const name = mount.get('name').text();
  if (name === undefined || isPlaceholder(name)) return 'unknown';
  const claims = declaredClaimsOf(workload);
  if (claims.some((claim) => claim.name.value === name)) return 'claim';
  const volume = workload.pod.spec
    .get('volumes')
    .items()
    .find((each) => each.valueAt('name') === name);
  if (!volume || claims.some((claim) => isPlaceholder(claim.name.value))) return 'unknown';
  // A volume that names no source is an emptyDir.
  const [source = 'emptyDir'] = volume
    .entries()
    .flatMap(([key, { isSet }]) => (key !== 'name' && isSet ? key : []));
  if (source === 'emptyDir' || source === 'ephemeral') return 'pod';
  return SETTINGS_SOURCES.includes(source) ? 'settings' : 'outside';
}
