import { append } from '../base/collections.ts';
import type { Field } from '../base/field.ts';
import { deployment } from '../kube/kinds/deployment.ts';
import { WORKLOAD_KINDS } from '../kube/kinds/registry.ts';
import { typeOfResource } from '../kube/objects/api-resource.ts';
import {
  controllerOf,
  identity,
  type KubeObject,
  type ObjectFinder,
  type Owner,
} from '../kube/objects/object.ts';

/** A chain of owners can only be longer than this if it is a cycle. */
const MAX_OWNER_DEPTH = 8;

/** Returns an object's controller, that one's controller, and so on, as far as they are known. */
export function ownersOf(object: KubeObject, find: ObjectFinder): Owner[] {
  const owners: Owner[] = [];
  let current = object;
  while (owners.length < MAX_OWNER_DEPTH) {
    const owner = controllerOf(current);
    // A static pod's mirror is owned by its node, which makes no pods.
    if (!owner || owner.type === 'Node') break;
    const found = find(owner.type, object.namespace, owner.name);
    if (!found) return [...owners, owner, ...inferOwnerOf(owner, current, find)];
    owners.push(owner);
    current = found;
  }
  return owners;
}

/** Returns the pods of a cluster under the identity of each of their owners. */
export function livePodsByOwner(
  pods: readonly KubeObject[],
  find: ObjectFinder,
): ReadonlyMap<string, readonly Field[]> {
  const byOwner = new Map<string, Field[]>();
  for (const pod of pods.filter(({ isLive }) => isLive))
    for (const { type, name } of ownersOf(pod, find))
      append(byOwner, identity(type, pod.namespace, name), pod.field);
  return byOwner;
}

/**
 * Infers a missing ReplicaSet's or Job's owner from its name. `kubectl get deploy,cronjob,pods`
 * omits both.
 */
function inferOwnerOf({ type, name }: Owner, pod: KubeObject, find: ObjectFinder): Owner[] {
  const [, stem, suffix = ''] = /^(.+)-([^-]+)$/.exec(name) ?? [];
  if (stem === undefined) return [];
  const isThere = (ownerType: string) => find(ownerType, pod.namespace, stem) !== undefined;
  const label = (key: string) => pod.field.get('metadata', 'labels', key).text();

  // A CronJob names each Job by the minute for which it was scheduled.
  if (type === 'Job' && /^\d{8,}$/.test(suffix) && isThere('CronJob'))
    return [{ type: 'CronJob', kind: 'CronJob', name: stem }];
  if (type !== 'ReplicaSet') return [];
  const byLabel = WORKLOAD_KINDS.findLast(
    ({ replicaSetHashLabel: key }) => key && label(key) === suffix,
  );
  const resource = (byLabel ?? (isThere('Deployment') ? deployment : undefined))?.resource;
  return resource ? [{ type: typeOfResource(resource), kind: resource.kind, name: stem }] : [];
}
