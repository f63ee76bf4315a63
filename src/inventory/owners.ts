import { deployment } from '../kube/kinds/deployment.ts';
import { WORKLOAD_KINDS } from '../kube/kinds/registry.ts';
import { typeOfResource } from '../kube/objects/api-resource.ts';
import {
  controllerOf,
  type KubeObject,
  type ObjectFinder,
  type Owner,
} from '../kube/objects/object.ts';

/** Owners cannot be nested deeper than this unless they own each other. */
const DEEPEST = 8;

/** Who controls an object, who controls that, and so on up, as far as is known. */
export function ownersOf(object: KubeObject, find: ObjectFinder): Owner[] {
  const owners: Owner[] = [];
  let current = object;
  while (owners.length < DEEPEST) {
    const owner = controllerOf(current);
    // A static pod's mirror is owned by its node, which makes no pods.
    if (!owner || owner.type === 'Node') break;
    const found = find(owner.type, object.namespace, owner.name);
    if (!found) return [...owners, owner, ...ownerBehind(owner, current, find)];
    owners.push(owner);
    current = found;
  }
  return owners;
}

/** `kubectl get deploy,cronjob,pods` leaves out the ReplicaSets and Jobs in between, but their names lead on. */
function ownerBehind({ type, name }: Owner, pod: KubeObject, find: ObjectFinder): Owner[] {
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
