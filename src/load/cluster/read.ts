import { SNAPSHOT_API_VERSION } from '../../inventory/snapshot.ts';
import { groupOf } from '../../kube/object.ts';
import { childOf, isMapping, type Mapping } from '../../source/field.ts';
import { InputError } from '../../source/problem.ts';
import type { Kubectl } from './kubectl.ts';
import { withoutBulk } from './redact.ts';
import type { Resource } from './resources.ts';
import { storedReleaseIn } from './stored-release.ts';

const PAGE_SIZE = 500;

/**
 * The objects of a cluster, a page at a time, and last of all one that says what could not be read.
 * @param namespace Without it, all.
 * @throws InputError
 */
export async function* readCluster(
  kubectl: Kubectl,
  resources: readonly Resource[],
  namespace: string | undefined,
): AsyncGenerator<Mapping[]> {
  const [version, apis] = [await kubectl.get('/version'), await kubectl.get('/apis')];
  const groups =
    'body' in apis ? itemsOf(apis.body, 'groups').map((group) => String(group['name'])) : undefined;
  const unseen: { resource: string; reason: string }[] = [];
  for (const resource of resources) {
    if (resource.isOptional && !groups?.includes(groupOf(resource.apiVersions[0] ?? ''))) continue;
    const reason = yield* readResource(kubectl, resource, namespace);
    if (reason && !(resource.isOptional && reason === 'not served'))
      unseen.push({ resource: resource.plural, reason });
  }
  const kubeVersion = 'body' in version ? childOf(version.body, 'gitVersion') : undefined;
  const spec = {
    takenAt: new Date().toISOString(),
    kubeVersion,
    namespace,
    apiGroups: groups,
    unseen,
  };
  yield [
    { apiVersion: SNAPSHOT_API_VERSION, kind: 'Snapshot', metadata: { name: 'cluster' }, spec },
  ];
}

/** @returns Why it could not be read. */
async function* readResource(
  kubectl: Kubectl,
  resource: Resource,
  namespace: string | undefined,
): AsyncGenerator<Mapping[], string | undefined> {
  const { plural, kind, isNamespaced, query } = resource;
  const scope =
    isNamespaced && namespace !== undefined ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  for (const apiVersion of resource.apiVersions) {
    const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${plural}?limit=${PAGE_SIZE}${query ? `&${query}` : ''}`;
    const tokens = new Set<string>();
    let reply = await kubectl.get(path);
    while ('body' in reply) {
      // The items of a list do not say what they are.
      const items = itemsOf(reply.body, 'items').map((item) => ({ apiVersion, kind, ...item }));
      yield kind === 'Secret'
        ? items.map(storedReleaseIn).filter(isMapping)
        : items.map(withoutBulk);
      const token = childOf(childOf(reply.body, 'metadata'), 'continue');
      if (typeof token !== 'string' || token === '') return undefined;
      if (tokens.has(token))
        throw new InputError(`The cluster cannot be read: its list of ${plural} never ends.`);
      tokens.add(token);
      reply = await kubectl.get(`${path}&continue=${encodeURIComponent(token)}`);
    }
    if (reply.refusal === 'forbidden') return reply.refusal;
  }
  return 'not served';
}

function itemsOf(body: unknown, key: string): Mapping[] {
  const items = childOf(body, key);
  return Array.isArray(items) ? items.filter(isMapping) : [];
}
