import { childOf, type Field } from '../base/field.ts';
import { InputError } from '../base/problem.ts';
import { locationOf } from '../base/source-file.ts';
import { Unseen } from '../base/unseen.ts';
import { WORKLOAD_KINDS } from '../kube/kinds/registry.ts';
import { annotationOf, type KubeObject, typeOf } from '../kube/objects/object.ts';
import { type KubeVersion, parseKubeVersion } from '../kube/versions/version.ts';

/** The API version of the objects that we add to a snapshot, and so the version of its format. */
export const SNAPSHOT_API_VERSION = 'seatrial.dev/v1';
export const STORED_RELEASE_TYPE = 'StoredRelease.seatrial.dev';
/** Takes the place of kubectl's last-applied annotation, which holds the whole manifest. */
export const APPLIED_VERSION_ANNOTATION = 'seatrial.dev/applied-api-version';

export const LAST_APPLIED_ANNOTATION = 'kubectl.kubernetes.io/last-applied-configuration';

export function versionInLastApplied(manifest: unknown): string | undefined {
  if (typeof manifest !== 'string') return undefined;
  // kubectl sorts the keys, which saves parsing the rest. Other tools that write this need not.
  const leading = /^\s*\{\s*"apiVersion"\s*:\s*"([^"]*)"/.exec(manifest)?.[1];
  try {
    const version = leading ?? childOf(JSON.parse(manifest), 'apiVersion');
    return typeof version === 'string' ? version : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the version that a live object was applied in. Its own is just the one requested. */
export function appliedVersionOf({
  field,
  isLive,
}: KubeObject): { apiVersion: string; at: Field } | undefined {
  // Helm leaves kubectl's annotation on what it adopts, however stale it becomes.
  if (!isLive || annotationOf(field, 'meta.helm.sh/release-name').isSet) return undefined;
  const saved = annotationOf(field, APPLIED_VERSION_ANNOTATION);
  const at = saved.isSet ? saved : annotationOf(field, LAST_APPLIED_ANNOTATION);
  const apiVersion = saved.text() ?? versionInLastApplied(at.value);
  return apiVersion === undefined ? undefined : { apiVersion, at };
}

/** A snapshot's last object, which describes the snapshot as a whole. */
export interface SnapshotHeader {
  readonly object: KubeObject;
  readonly kubeVersion: KubeVersion | undefined;
  /** The cluster's API groups, or undefined if they could not be listed. */
  readonly apiGroups: readonly string[] | undefined;
  /** The only namespace that was read, or undefined if all were. */
  readonly namespace: string | undefined;
  /** Resources that could not be read, such as "nodes". */
  readonly unlistedResources: readonly string[];
}

export function findSnapshotHeader(objects: readonly KubeObject[]): SnapshotHeader | undefined {
  const object = objects.find(
    (each) => each.kind === 'Snapshot' && typeOf(each) === 'Snapshot.seatrial.dev',
  );
  if (!object) return undefined;
  const { field, apiVersion } = object;
  if (apiVersion !== SNAPSHOT_API_VERSION)
    throw new InputError(
      `This snapshot is ${apiVersion}, and this seatrial reads only ${SNAPSHOT_API_VERSION}. A newer one may read it.`,
      locationOf(field.locate()),
    );
  const spec = field.get('spec');
  return {
    object,
    kubeVersion: parseKubeVersion(spec.get('kubeVersion').text() ?? ''),
    apiGroups: spec.get('apiGroups').isSet ? spec.get('apiGroups').texts() : undefined,
    namespace: spec.get('namespace').text() || undefined,
    unlistedResources: spec
      .get('unseen')
      .items()
      .map((each) => each.get('resource').text() ?? ''),
  };
}

/** What cannot be checked when each resource is missing from a snapshot. */
const BLIND_SPOTS: readonly (readonly [RegExp, string])[] = [
  [/^poddisruptionbudgets$/, 'whether a budget blocks a drain or protects a workload'],
  [/^(nodes|nodepools)$/, 'what room there is for pods'],
  [/^pods$/, 'where pods really run and whether they are ready'],
  [
    new RegExp(`^(${WORKLOAD_KINDS.map(({ resource }) => resource.plural).join('|')})$`),
    'how such workloads are set up',
  ],
  [/^(horizontalpodautoscalers|scaledobjects)$/, 'how far workloads scale'],
  [/^(services|ingresses|httproutes)$/, 'which workloads take traffic'],
  [/^(persistentvolume|storageclasses)/, 'whether a volume holds a pod back'],
  [/^(resourcequotas|limitranges|priorityclasses)$/, 'what new pods are allowed'],
  [/webhookconfigurations$/, 'whether a webhook can keep pods from starting'],
  [/^namespaces$/, 'what namespace selectors match'],
  [/^secrets/, "whether Helm's stored releases hold removed APIs"],
  [/^configmaps$/, 'the settings of servers such as nginx and php-fpm'],
];

export function unseenInSnapshot({ object, namespace }: SnapshotHeader): Unseen[] {
  const unseen = object.field.get('spec', 'unseen').items().map(unlistedResourceAt);
  if (!namespace) return unseen;
  const reason = 'Other namespaces, whose pods also take room and whose budgets also block drains';
  return [...unseen, new Unseen('not-listed', reason, `all but ${namespace}`)];
}

function unlistedResourceAt(unseen: Field): Unseen {
  const subject = unseen.get('resource').text() ?? '';
  const state = `Resources that were ${unseen.get('reason').text() ?? 'not read'}`;
  const blindSpot = BLIND_SPOTS.find(([resources]) => resources.test(subject))?.[1];
  return new Unseen('not-listed', blindSpot ? `${state}, so ${blindSpot}` : state, subject);
}

/** Returns the control plane's version, or else the newest kubelet's, which is never newer. */
export function clusterVersionIn(objects: readonly KubeObject[]): KubeVersion | undefined {
  const kubelets = objects
    .filter(({ kind }) => kind === 'Node')
    .map(({ field }) => field.get('status', 'nodeInfo', 'kubeletVersion').text() ?? '')
    .flatMap((version) => parseKubeVersion(version) ?? []);
  return findSnapshotHeader(objects)?.kubeVersion ?? kubelets.toSorted((a, b) => a - b).at(-1);
}
