import type { Field } from '../../base/field.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { Surroundings } from '../source.ts';

const USUAL_NAMESPACE = 'argocd';

/** Returns the entries of the ConfigMap argocd-cm, if it is deployed beside the Application. */
export function settingsFor({ namespace }: KubeObject, around: Surroundings): Field | undefined {
  const find = (where: string) => around.find('ConfigMap', where, 'argocd-cm');
  return (find(namespace) ?? find(USUAL_NAMESPACE))?.field.get('data');
}
