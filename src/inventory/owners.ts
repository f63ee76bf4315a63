import { controllerOf, type KubeObject, type Owner } from '../kube/object.ts';

export type ObjectFinder = (
  type: string,
  namespace: string,
  name: string,
) => KubeObject | undefined;

/** Owners cannot be nested deeper than this unless they own each other. */
const DEEPEST = 8;

/** Who controls an object, who controls that, and so on up, as far as is known. */
export function ownersOf(object: KubeObject, find: ObjectFinder): Owner[] {
  const owners: Owner[] = [];
  for (let current: KubeObject | undefined = object; current && owners.length < DEEPEST;) {
    const owner = controllerOf(current);
    // A static pod's mirror is owned by its node, which makes no pods.
    if (!owner || owner.type === 'Node') break;
    owners.push(owner);
    const found: KubeObject | undefined = find(owner.type, object.namespace, owner.name);
    const deployment = found ? undefined : deploymentBehind(owner, current, find);
    if (deployment) owners.push(deployment);
    current = found;
  }
  return owners;
}

/** `kubectl get deploy,pods` leaves out the ReplicaSet between them, but its name leads on. */
function deploymentBehind(
  { type, name }: Owner,
  pod: KubeObject,
  find: ObjectFinder,
): Owner | undefined {
  const hash = pod.field.get('metadata', 'labels', 'pod-template-hash').text();
  const stem = name.replace(/-[^-]+$/, '');
  const isOfDeployment =
    type === 'ReplicaSet' &&
    (name === `${stem}-${hash}` || find('Deployment', pod.namespace, stem));
  return isOfDeployment ? { type: 'Deployment', kind: 'Deployment', name: stem } : undefined;
}
