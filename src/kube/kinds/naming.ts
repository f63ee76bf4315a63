import type { KubeObject } from '../objects/object.ts';
import { WORKLOAD_KINDS } from './registry.ts';

const SHORT_KINDS = new Map(
  WORKLOAD_KINDS.map(({ resource }) => [resource.shortName, resource.kind.toLowerCase()]),
);

/** Whether the object matches NAME, or KIND/NAME with the kind in any spelling kubectl takes. */
export function mayBeWorkload({ kind, name }: KubeObject, wanted: string): boolean {
  const slash = wanted.indexOf('/');
  const written = wanted.slice(0, Math.max(0, slash)).toLowerCase().replace(/\..*/, '');
  const wantedKind = SHORT_KINDS.get(written) ?? written.replace(/s$/, '');
  return name === wanted.slice(slash + 1) && (slash === -1 || wantedKind === kind.toLowerCase());
}
