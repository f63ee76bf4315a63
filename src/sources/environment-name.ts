import { posix } from 'node:path';
import type { Unit } from '../inventory/unit.ts';
import type { KubeObject } from '../kube/objects/object.ts';

/** Each folder in one of these is an environment. */
const HOLDS_ENVIRONMENTS = /^(clusters?|environments?|envs?|overlays|stages)$/;
/** Flux keeps its own manifests in such a folder of each cluster. */
const OF_FLUX = 'flux-system';
const NO_NAME = 'default';

/** Returns the environment in which an object is applied, from its unit or else from the place of its file. */
export function environmentAt(object: KubeObject, unit: Unit): string {
  if (unit.environment !== undefined) return unit.environment;
  const file = object.field.origin.writtenIn?.name;
  const folder = file === undefined ? unit.name : posix.dirname(file);
  const parts = folder.split('/');
  const holder = parts.findLastIndex(
    (part, at) => HOLDS_ENVIRONMENTS.test(part) && at < parts.length - 1,
  );
  const name = holder === -1 ? parts[parts.indexOf(OF_FLUX) - 1] : parts[holder + 1];
  if (name !== undefined && name !== OF_FLUX) return name;
  // Plain files that were taken as alternatives are named after their own folder or file.
  const own = posix.basename(unit.name).replace(/\.(ya?ml|json)$/, '');
  return /^[.<]/.test(own) ? NO_NAME : own;
}
