import { childOf, type Mapping } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { didYouMean } from '../../base/words.ts';
import { SNAPSHOT_API_VERSION } from '../../inventory/snapshot.ts';
import {
  type ApiResource,
  groupOfResource,
  isCustomResource,
} from '../../kube/objects/api-resource.ts';
import { type ApiRefusal, type Kubectl, unreadableCluster } from './kubectl.ts';
import { listResource } from './list.ts';
import { withoutBulk } from './redact.ts';
import type { ResourceQuery } from './resources.ts';
import { latestReleases, storedReleaseIn } from './stored-release.ts';

const NAMESPACE_NAME = /^[a-z\d]([a-z\d-]*[a-z\d])?$/;

/** If none of these resources can be listed, there is nothing to check. */
const ESSENTIALS = ['pods', 'deployments', 'replicasets', 'statefulsets', 'daemonsets', 'jobs'];

/** An entry of `unseen` in the header of a snapshot, which is a stored format. */
interface UnlistedResource {
  readonly resource: string;
  readonly reason: ApiRefusal | 'not readable';
}

/**
 * Yields a cluster's objects a page at a time, and last a header that says what could not be read.
 * @param namespace `undefined` reads all namespaces.
 * @throws InputError
 */
export async function* readCluster(
  kubectl: Kubectl,
  resources: readonly ResourceQuery[],
  namespace: string | undefined,
): AsyncGenerator<Mapping[]> {
  if (namespace !== undefined && !NAMESPACE_NAME.test(namespace))
    throw new InputError(`--namespace wants the name of one namespace, not "${namespace}".`);
  const takenAt = new Date().toISOString();
  const kubeVersion = await versionOf(kubectl);
  const apiGroups = await groupsOf(kubectl);
  const unseen: UnlistedResource[] = [];

  for (const resource of resources.filter((each) => mayBeServed(each, apiGroups))) {
    // Without the nodes, Karpenter's node pools would be mistaken for the whole cluster's capacity.
    if (resource.kind === 'NodePool' && isAmong(unseen, 'nodes')) continue;
    const listing = await listResource(kubectl, resource, namespace);
    if ('pages' in listing) {
      if (resource.kind === 'Secret') yield await releasesIn(listing.pages, unseen);
      else if (resource.kind === 'Namespace') yield await namespacesIn(listing.pages, namespace);
      else for await (const page of listing.pages) yield page.map(withoutBulk);
    } else if (!isCustomResource(resource) || listing.refusal !== 'not served') {
      unseen.push({ resource: resource.plural, reason: listing.refusal });
    }
  }

  if (ESSENTIALS.every((plural) => isAmong(unseen, plural))) throw noWorkloads(unseen, namespace);
  const spec = { takenAt, kubeVersion, namespace, apiGroups, unseen };
  yield [
    { apiVersion: SNAPSHOT_API_VERSION, kind: 'Snapshot', metadata: { name: 'cluster' }, spec },
  ];
}

async function versionOf(kubectl: Kubectl): Promise<unknown> {
  const reply = await kubectl.get('/version');
  return 'body' in reply ? childOf(reply.body, 'gitVersion') : undefined;
}

async function groupsOf(kubectl: Kubectl): Promise<unknown[] | undefined> {
  const reply = await kubectl.get('/apis');
  const groups = 'body' in reply ? childOf(reply.body, 'groups') : undefined;
  return Array.isArray(groups) ? groups.map((group) => childOf(group, 'name')) : undefined;
}

/** Skips add-ons that are not installed: most users would get Forbidden, reported as unseen. */
function mayBeServed(resource: ApiResource, groups: unknown[] | undefined): boolean {
  return !isCustomResource(resource) || !groups || groups.includes(groupOfResource(resource));
}

function isAmong(unseen: readonly UnlistedResource[], plural: string): boolean {
  return unseen.some(({ resource }) => resource === plural);
}

/** Also checks that the wanted namespace exists, since the API server lists a missing one as empty. */
async function namespacesIn(
  pages: AsyncIterable<Mapping[]>,
  wanted: string | undefined,
): Promise<Mapping[]> {
  const namespaces: Mapping[] = [];
  for await (const page of pages) namespaces.push(...page.map(withoutBulk));
  const names = namespaces.map((each) => metadataOf(each, 'name'));
  // A real cluster always has namespaces, so an empty list means that a proxy hides them.
  if (wanted !== undefined && names.length > 0 && !names.includes(wanted))
    throw new InputError(`The cluster has no namespace ${wanted}.${didYouMean(wanted, names)}`);
  return namespaces;
}

/** Reduces Helm's Secrets to summaries of their releases. No Secret leaves this function. */
async function releasesIn(
  pages: AsyncIterable<Mapping[]>,
  unseen: UnlistedResource[],
): Promise<Mapping[]> {
  const releases: Mapping[] = [];
  for await (const page of pages) {
    for (const secret of page) {
      const release = storedReleaseIn(secret);
      const resource = `secrets/${metadataOf(secret, 'namespace')}/${metadataOf(secret, 'name')}`;
      if (release) releases.push(release);
      else unseen.push({ resource, reason: 'not readable' });
    }
  }
  return latestReleases(releases);
}

function metadataOf(object: Mapping, key: string): string {
  return String(childOf(object['metadata'], key));
}

function noWorkloads(
  unseen: readonly UnlistedResource[],
  namespace: string | undefined,
): InputError {
  if (unseen.every(({ reason }) => reason !== 'forbidden'))
    return unreadableCluster('it serves no pods or workloads, so it may not be Kubernetes');
  return unreadableCluster(
    namespace === undefined
      ? 'this user may not list pods or workloads in all namespaces. Name one with --namespace'
      : `this user may not list pods or workloads in the namespace ${namespace}`,
  );
}
