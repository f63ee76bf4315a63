import { rememberedBriefly } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { locationOf } from '../../base/source-file.ts';
import type { Unseen } from '../../base/unseen.ts';
import type { FeatureGate } from '../versions/feature-gates.ts';

export interface KubeObject {
  readonly field: Field;
  readonly apiVersion: string;
  /** The API group, which is empty for the core group. */
  readonly group: string;
  readonly kind: string;
  readonly name: string;
  /** The namespace, which is empty for a cluster-scoped object. */
  readonly namespace: string;
  /** Whether it was read from an API server, and so is current state, not a manifest to apply. */
  readonly isLive: boolean;
  readonly controller?: Owner | undefined;
  /** What the manifest sets and `field` lacks, because the API server does not store it. */
  readonly dropped?: readonly DroppedField[];
}

export interface DroppedField {
  readonly gate: FeatureGate;
  /** The field as it is written. */
  readonly field: Field;
}

const CLUSTER_KINDS = new Set([
  'APIService',
  'ClusterRole',
  'ClusterRoleBinding',
  'CSIDriver',
  'CSINode',
  'CustomResourceDefinition',
  'FlowSchema',
  'IngressClass',
  'MutatingWebhookConfiguration',
  'Namespace',
  'Node',
  'PersistentVolume',
  'PodSecurityPolicy',
  'PriorityClass',
  'PriorityLevelConfiguration',
  'RuntimeClass',
  'StorageClass',
  'ValidatingAdmissionPolicy',
  'ValidatingAdmissionPolicyBinding',
  'ValidatingWebhookConfiguration',
]);

export function readObject(
  field: Field,
  type: { readonly apiVersion: string; readonly kind: string },
  defaultNamespace: string,
): KubeObject {
  const metadata = field.get('metadata');
  const group = groupOf(type.apiVersion);
  const isClusterWide = isBuiltInGroup(group) && CLUSTER_KINDS.has(type.kind);
  return {
    field,
    apiVersion: type.apiVersion,
    group,
    kind: type.kind,
    name: nameText(metadata.get('name')) || nameText(metadata.get('generateName')),
    namespace: isClusterWide ? '' : nameText(metadata.get('namespace')) || defaultNamespace,
    controller: readController(metadata),
    isLive: Boolean(metadata.get('uid').text() ?? metadata.get('resourceVersion').text()),
  };
}

/** An unquoted number is not a valid name, but is still what the user calls the object. */
function nameText({ value }: Field): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

export const groupOf = rememberedBriefly((apiVersion) =>
  apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/'))),
);

const BUILT_IN_GROUP =
  /^([a-z]*|(admissionregistration|apiextensions|apiregistration|authentication|(rbac\.)?authorization|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|resource|scheduling|storage)\.k8s\.io)$/;

export function isBuiltInGroup(group: string): boolean {
  return group === '' || group === 'apps' || group === 'policy' || BUILT_IN_GROUP.test(group);
}

/**
 * Returns the kind, plus the group for a custom resource, so that "Service" is never Knative's.
 * Built-in kinds get no group, because they have moved between groups and stayed the same objects.
 */
export function typeOf({ group, kind }: Pick<KubeObject, 'group' | 'kind'>): string {
  return isBuiltInGroup(group) ? kind : `${kind}.${group}`;
}

export function identity(type: string, namespace: string, name: string): string {
  return `${type}/${namespace}/${name}`;
}

/** Whether the manifest names its object. One that leaves the name to be generated is a new object each time. */
export function hasOwnName({ field }: KubeObject): boolean {
  return (field.valueAt('metadata', 'name') ?? null) !== null;
}

/** Returns a key shared by manifests of the same object, or undefined if the name is generated. */
export function identityOf(object: KubeObject): string | undefined {
  return hasOwnName(object) ? identity(typeOf(object), object.namespace, object.name) : undefined;
}

export function annotationOf(field: Field, key: string): Field {
  return field.get('metadata', 'annotations', key);
}

export interface Owner {
  readonly type: string;
  readonly kind: string;
  readonly name: string;
}

export function controllerOf({ controller }: KubeObject): Owner | undefined {
  return controller;
}

function readController(metadata: Field): Owner | undefined {
  const references = metadata.get('ownerReferences').items();
  const reference = references.find((item) => item.get('controller').value === true);
  return reference && readOwner(reference);
}

/** Returns every owner that an object names, also one that is not its controller. */
export function referencedOwnersOf({ field }: KubeObject): Owner[] {
  return field.get('metadata', 'ownerReferences').items().map(readOwner);
}

function readOwner(reference: Field): Owner {
  const kind = reference.get('kind').text() ?? '';
  const group = groupOf(reference.get('apiVersion').text() ?? '');
  return { type: typeOf({ group, kind }), kind, name: reference.get('name').text() ?? '' };
}

/** Formats a name such as "Deployment web". */
export function titleOf({ kind, name }: Pick<KubeObject, 'kind' | 'name'>): string {
  return `${kind} ${name}`;
}

/** Looks up another object of the same unit. The type is as `typeOf` gives it. */
export type ObjectFinder = (
  type: string,
  namespace: string,
  name: string,
) => KubeObject | undefined;

/** The other objects of a unit. */
export interface ObjectIndex {
  readonly find: ObjectFinder;
  ofType(type: string): readonly KubeObject[];
  /** Whether the input has all of a cluster's objects of a type. */
  isListed(type: string): boolean;
}

/** Returns the reason `why` with the object as its subject and location. */
export function unseenObject(object: KubeObject, why: Unseen): Unseen {
  return why.about(titleOf(object), locationOf(object.field.get('kind').locate()));
}
