import { groupOf, isBuiltInGroup, typeOf } from './object.ts';

/** How the API server serves one kind of object. */
export interface ApiResource {
  readonly kind: string;
  readonly plural: string;
  /** The newest version comes first. */
  readonly apiVersions: readonly [string, ...string[]];
  readonly isNamespaced: boolean;
  /** The abbreviation that kubectl accepts for it, such as "deploy". */
  readonly shortName?: string;
}

export function apiResource(
  kind: string,
  plural: string,
  ...apiVersions: [string, ...string[]]
): ApiResource {
  return { kind, plural, apiVersions, isNamespaced: true };
}

export function groupOfResource({ apiVersions }: ApiResource): string {
  return groupOf(apiVersions[0]);
}

/** Returns what `typeOf` gives for the objects of a resource. */
export function typeOfResource(resource: ApiResource): string {
  return typeOf({ group: groupOfResource(resource), kind: resource.kind });
}

/** Whether an add-on defines the resource, in which case a cluster may not serve it. */
export function isCustomResource(resource: ApiResource): boolean {
  return !isBuiltInGroup(groupOfResource(resource));
}
