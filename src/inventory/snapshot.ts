import { annotationOf, type KubeObject, typeOf } from '../kube/object.ts';
import { type KubeVersion, parseKubeVersion } from '../kube/version.ts';
import { InputError } from '../source/problem.ts';
import { locationOf } from '../source/source-file.ts';
import type { Gap } from './unit.ts';

/** The version of the snapshot format is that of these objects, which say what Kubernetes' own cannot. */
export const SNAPSHOT_API_VERSION = 'seatrial.dev/v1';
export const STORED_RELEASE_TYPE = 'StoredRelease.seatrial.dev';
/** Takes the place of kubectl's last-applied annotation, which holds the whole manifest. */
export const APPLIED_VERSION_ANNOTATION = 'seatrial.dev/applied-api-version';

export const LAST_APPLIED_ANNOTATION = 'kubectl.kubernetes.io/last-applied-configuration';

export function versionInLastApplied(manifest: unknown): string | undefined {
  return typeof manifest === 'string'
    ? /^\s*\{\s*"apiVersion"\s*:\s*"([^"]*)"/.exec(manifest)?.[1]
    : undefined;
}

/** A live object comes in whichever version it was asked for; its owner's manifest has the one that was applied. */
export function appliedVersionOf({ field, apiVersion, isLive }: KubeObject): string {
  if (!isLive) return apiVersion;
  return (
    annotationOf(field, APPLIED_VERSION_ANNOTATION).text() ??
    versionInLastApplied(annotationOf(field, LAST_APPLIED_ANNOTATION).value) ??
    apiVersion
  );
}

/** What the last object of a snapshot says of the reading as a whole. */
export interface SnapshotHeader {
  readonly object: KubeObject;
  readonly kubeVersion: KubeVersion | undefined;
  /** Nothing if they could not be listed. */
  readonly apiGroups: readonly string[] | undefined;
  /** Resources that could not be read, such as "nodes". */
  readonly unseen: readonly string[];
}

export function headerAmong(objects: readonly KubeObject[]): SnapshotHeader | undefined {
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
    unseen: spec
      .get('unseen')
      .items()
      .map((each) => each.get('resource').text() ?? ''),
  };
}

export function gapsOfSnapshot({ object }: SnapshotHeader): Gap[] {
  const spec = object.field.get('spec');
  const namespace = spec.get('namespace').text();
  return [
    ...spec
      .get('unseen')
      .items()
      .map((each) => ({
        reason: `Resources of the cluster that were ${each.get('reason').text() ?? 'not read'}`,
        subject: each.get('resource').text() ?? '',
      })),
    ...(namespace
      ? [
          {
            reason: 'Namespaces whose pods also take room on the nodes',
            subject: `all but ${namespace}`,
          },
        ]
      : []),
  ];
}

/** The version of the control plane, or else of the newest kubelet, which is never ahead of it. */
export function clusterVersionIn(objects: readonly KubeObject[]): KubeVersion | undefined {
  const kubelets = objects.flatMap(
    ({ kind, field }) =>
      (kind === 'Node' &&
        parseKubeVersion(field.get('status', 'nodeInfo', 'kubeletVersion').text() ?? '')) ||
      [],
  );
  return (
    headerAmong(objects)?.kubeVersion ??
    (kubelets.length > 0 ? kubelets.reduce((a, b) => Math.max(a, b)) : undefined)
  );
}
