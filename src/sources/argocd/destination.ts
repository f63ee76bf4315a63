import type { Field } from '../../base/field.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { Surroundings } from '../source.ts';

const OWN_CLUSTER = 'in-cluster';
const OWN_HOST = /^kubernetes\.default(\.svc(\.cluster\.local)?)?$/;

/**
 * Names the cluster that an Application deploys to. Only the Argo CD of the cluster that an Application
 * is applied in acts on it, so "in-cluster" is that cluster, also for the children of a remote one.
 */
export function environmentOfDestination(destination: Field, around: Surroundings): string {
  const name = destination.get('name').text();
  if (name) return name === OWN_CLUSTER ? around.environment : name;
  const server = destination.get('server').text() ?? '';
  const address = URL.canParse(server) ? new URL(server) : undefined;
  if (!address?.host || OWN_HOST.test(address.hostname)) return around.environment;
  const [secret] = around.ofType('Secret', (each) => isClusterAt(each, server));
  // A proxy such as Rancher's serves many clusters from one host, and tells them apart by the path.
  return (
    (secret && entryOf(secret, 'name')) || `${address.host}${withoutEndSlash(address.pathname)}`
  );
}

function isClusterAt(secret: KubeObject, server: string): boolean {
  return (
    secret.field.valueAt('metadata', 'labels', 'argocd.argoproj.io/secret-type') === 'cluster' &&
    withoutEndSlash(entryOf(secret, 'server')) === withoutEndSlash(server)
  );
}

function entryOf({ field }: KubeObject, key: string): string {
  return (
    field.get('stringData', key).text() ??
    Buffer.from(field.get('data', key).text() ?? '', 'base64').toString()
  );
}

function withoutEndSlash(address: string): string {
  return address.endsWith('/') ? address.slice(0, -1) : address;
}
