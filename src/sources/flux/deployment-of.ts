import { createHash } from 'node:crypto';
import { compareText } from '../../base/collections.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { Deployment } from '../deployment.ts';

/**
 * Describes what a Kustomization or a HelmRelease deploys.
 * @param inputs What it took from other objects.
 */
export function deploymentOf(
  { kind, namespace, name, field }: KubeObject,
  environment: string,
  inputs: unknown,
): Omit<Deployment, 'namespace'> {
  const spec = field.get('spec');
  const kubeConfig = ['secretRef', 'configMapRef']
    .map((key) => spec.get('kubeConfig', key, 'name').text())
    .find(Boolean);
  // An object is followed both before and after its parent has patched it, and the two are different jobs.
  const digest = sha256(JSON.stringify([spec.value, inputs], withSortedKeys)).slice(0, 12);
  return {
    id: `${kind} ${namespace}/${name} ${digest}`,
    name,
    environment: kubeConfig?.replace(/(?<=.)-kubeconfig$/, '') ?? environment,
    declaredAt: spec,
  };
}

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** kustomize sorts the keys of what it prints, which changes nothing. */
function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => compareText(a, b)));
}
