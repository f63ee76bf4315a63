import { childOf, isMapping, type Mapping } from '../../base/field.ts';
import { isCustomResource } from '../../kube/objects/api-resource.ts';
import { type ApiRefusal, type Kubectl, unreadableCluster } from './kubectl.ts';
import { DEFAULT_PAGE_SIZE, type ResourceQuery } from './resources.ts';

/**
 * Lists a resource in the newest version that the cluster serves, or says why it cannot.
 * @param namespace `undefined` lists all namespaces.
 * @throws InputError
 */
export async function listResource(
  kubectl: Kubectl,
  resource: ResourceQuery,
  namespace: string | undefined,
): Promise<{ pages: AsyncIterable<Mapping[]> } | { refusal: ApiRefusal }> {
  for (const apiVersion of resource.apiVersions) {
    const list = { ...resource, apiVersion, path: pathOf(resource, apiVersion, namespace) };
    const reply = await kubectl.get(list.path);
    if ('body' in reply) return { pages: pagesFrom(reply.body, list, kubectl) };
    // An add-on whose conversion webhook is down is no reason to give up on a sound cluster.
    if (reply.refusal === 'failing' && !isCustomResource(resource))
      throw unreadableCluster(reply.complaint);
    if (reply.refusal !== 'not served') return reply;
  }
  return { refusal: 'not served' };
}

interface List extends ResourceQuery {
  readonly apiVersion: string;
  /** The API path of the list's first page. */
  readonly path: string;
}

function pathOf(
  resource: ResourceQuery,
  apiVersion: string,
  namespace: string | undefined,
): string {
  const { plural, isNamespaced, pageSize = DEFAULT_PAGE_SIZE, labelSelector } = resource;
  const root = apiVersion === 'v1' ? 'api' : 'apis';
  const scope = isNamespaced && namespace !== undefined ? `/namespaces/${namespace}` : '';
  const query = new URLSearchParams({ limit: String(pageSize) });
  if (labelSelector) query.set('labelSelector', labelSelector);
  return `/${root}/${apiVersion}${scope}/${plural}?${query.toString()}`;
}

/** A page that cannot be fetched fails the whole reading, since half a list would look complete. */
async function* pagesFrom(first: unknown, list: List, kubectl: Kubectl): AsyncGenerator<Mapping[]> {
  const tokens = new Set<string>();
  let page = first;
  for (;;) {
    yield itemsOf(page, list);
    const token = childOf(childOf(page, 'metadata'), 'continue');
    if (typeof token !== 'string' || token === '') return;
    if (tokens.has(token)) throw unreadableCluster(`its list of ${list.plural} never ends`);
    tokens.add(token);
    const reply = await kubectl.get(`${list.path}&continue=${encodeURIComponent(token)}`);
    if (!('body' in reply))
      throw unreadableCluster(`its list of ${list.plural} broke off: ${reply.complaint}`);
    page = reply.body;
  }
}

function itemsOf(page: unknown, { apiVersion, kind, plural }: List): Mapping[] {
  const items = childOf(page, 'items');
  // Go writes a list that was never filled as null.
  if (items === null) return [];
  if (!Array.isArray(items)) throw unreadableCluster(`what it gives for ${plural} is not a list`);
  // The API server omits apiVersion and kind from the items of a list.
  return items.filter(isMapping).map((item) => ({ apiVersion, kind, ...item }));
}
