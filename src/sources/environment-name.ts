import { posix } from 'node:path';
import type { Unit } from '../inventory/unit.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { parseUnitName } from './unit-name.ts';

/** Each folder in one of these is an environment. */
const HOLDS_ENVIRONMENTS = /^(clusters?|environments?|envs?|overlays|stages)$/;
/** Flux keeps its own manifests in such a folder of each cluster. */
const OF_FLUX = 'flux-system';
export const NO_ENVIRONMENT = 'default';

/** A unit that nothing deploys is named after its own folder or file. */
export function environmentOf({ environment, name }: Pick<Unit, 'environment' | 'name'>): string {
  if (environment !== undefined) return environment;
  const { path, label } = parseUnitName(name);
  const own = withoutExtension(label ?? posix.basename(path));
  return (
    (label === undefined && suggestedBy(withoutExtension(path))) ||
    (/^[.<]/.test(own) ? NO_ENVIRONMENT : own)
  );
}

/** The loose files of several clusters can be in one unit, so there the place of an object's file comes first. */
export function environmentAt({ field }: KubeObject, unit: Unit): string {
  const file = unit.environment === undefined ? field.origin.writtenIn : undefined;
  return (file && suggestedBy(posix.dirname(file.name))) ?? environmentOf(unit);
}

/** Returns the environment that the place of an object's file or unit names, if it names one. */
export function environmentSuggestedFor({ field }: KubeObject, unit: Unit): string | undefined {
  const file = field.origin.writtenIn;
  return suggestedBy(file ? posix.dirname(file.name) : unit.name);
}

/** An environment such as `prod/east` is a part of `prod`. */
export function isPartOfEnvironment(part: string, whole: string): boolean {
  return part === whole || part.startsWith(`${whole}/`);
}

/** Returns the environment that a folder's path names, as `clusters/prod` does. */
export function suggestedBy(folder: string): string | undefined {
  const parts = folder.split('/');
  const holder = parts.slice(0, -1).findLastIndex((part) => HOLDS_ENVIRONMENTS.test(part));
  const name = holder === -1 ? parts[parts.indexOf(OF_FLUX) - 1] : parts[holder + 1];
  return name === OF_FLUX ? undefined : name;
}

function withoutExtension(path: string): string {
  return path.replace(/\.(ya?ml|json)$/, '');
}
