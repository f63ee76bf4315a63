import { childOf, isMapping, type Mapping } from '../../base/field.ts';
import { isCustomResource } from '../../kube/objects/api-resource.ts';
import { type Kubectl, type Refusal, unreadableCluster } from './kubectl.ts';
import { DEFAULT_PAGE_SIZE, type ResourceQuery } from './resources.ts';

/** The pages of a list, or why the cluster gives none. */
export type Listing = { readonly pages: AsyncIterable<Mapping[]> } | { readonly refusal: Refusal };

/**
 * Lists a resource in the newest version that the cluster serves.
 * @param namespace Without it, all.
 * @throws InputError
 */
export async function listResource(
  kubectl: Kubectl,
  resource: ResourceQuery,
  namespace: string | undefined,
): Promise<Listing> {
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
  /** Of its first page. */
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

/** Half a list would pass for the whole, so a page that cannot be had ends the reading. */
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
  // The items of a list do not say what they are.
  return items.filter(isMapping).map((item) => ({ apiVersion, kind, ...item }));
}
