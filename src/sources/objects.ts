import { Field, isMapping } from '../base/field.ts';
import { InputError } from '../base/problem.ts';
import { locationOf } from '../base/source-file.ts';
import { groupOf, isBuiltInGroup, type KubeObject, readObject } from '../kube/objects/object.ts';
import { isBuiltInKind, kindMeantBy } from '../kube/versions/api-versions.ts';
import type { Document } from '../yaml/document.ts';
import { storedReleaseIn } from './cluster/stored-release.ts';

/**
 * Parses a document that should be a manifest. Of a CustomResourceDefinition only the head is
 * read: its schema can be megabytes, and says nothing about workloads.
 */
export function parseManifest(document: Document): Field {
  const specAt = document.text.indexOf('\nspec:');
  if (specAt !== -1) {
    const head = document.text.slice(0, specAt + 1);
    const isDefinition =
      /^kind: *["']?CustomResourceDefinition\b/m.test(head) &&
      /^apiVersion:/m.test(head) &&
      /^metadata:/m.test(head);
    if (isDefinition) return document.head(head.length).parse({ isManifest: true });
  }
  return document.parse({ isManifest: true });
}

const TOOL_GROUP =
  /^(krew\.googlecontainertools\.github\.com|skaffold|kind\.x-k8s\.io|k3d\.io|(kubeadm|audit|(\w+\.)?config)\.k8s\.io|(\w+\.)?backstage\.io)$/;

/** Krew, Skaffold, kubeadm and others write their settings like objects, and no cluster sees them. */
export function isForAnotherTool(apiVersion: string, kind: string): boolean {
  return TOOL_GROUP.test(groupOf(apiVersion)) || (apiVersion === 'v1' && kind === 'Config');
}

/** Whether a document is meant as a Kubernetes object, unlike values, CI and compose files. */
export function isMeantAsObject(root: Field): boolean {
  const kind = root.get('kind').text();
  if (isForAnotherTool(root.get('apiVersion').text() ?? '', kind ?? '')) return false;
  if (root.get('apiVersion').isSet) return kind !== undefined || root.get('metadata').isSet;
  const meant = inAnyCase(root, 'kind')?.text();
  const isNamed = inAnyCase(root, 'metadata')?.get('name').isSet === true;
  return meant !== undefined && isNamed && isBuiltInKind(meant);
}

function inAnyCase(root: Field, key: string): Field | undefined {
  return root.entries().find(([written]) => written.toLowerCase() === key)?.[1];
}

interface ObjectType {
  readonly apiVersion: string | undefined;
  readonly kind: string | undefined;
}

/**
 * Returns the objects in a document: none, one, or the items of a list.
 * @param reject Is called for each object that kubectl would refuse. The others are still returned.
 */
export function objectsIn(
  root: Field,
  namespace: string,
  reject: (error: InputError) => void,
  inherited?: ObjectType,
): KubeObject[] {
  if (!root.isSet) return [];
  const refuse = (cause: string) => {
    reject(
      new InputError(`kubectl would refuse this document: ${cause}.`, locationOf(root.locate())),
    );
    return [];
  };
  if (!isMapping(root.value)) return refuse('it is not a mapping');
  const apiVersion = root.get('apiVersion').text() || inherited?.apiVersion;
  const kind = root.get('kind').text() || inherited?.kind;
  if (!kind) {
    const written = inAnyCase(root, 'kind')?.key ?? 'kind';
    return refuse(`it has no kind${written === 'kind' ? '' : `, only ${written}`}`);
  }

  const items = root.get('items');
  if (kind === 'List' || (kind.endsWith('List') && items.isSet)) {
    if (items.isSet && !Array.isArray(items.value)) return refuse('its items are not a list');
    const itemType =
      kind === 'List' ? undefined : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return items.items().flatMap((item) => objectsIn(item, namespace, reject, itemType));
  }
  if (!apiVersion) return refuse(`this ${kind} has no apiVersion`);

  if (isForAnotherTool(apiVersion, kind)) return [];

  const meant = kindMeantBy(apiVersion, kind);
  if (meant) return refuse(`${apiVersion} has no kind ${kind}, but it has ${meant}`);

  const object = readObject(root, { apiVersion, kind }, namespace);
  const release = kind === 'Secret' ? storedReleaseIn(root.value) : undefined;
  if (release)
    return objectsIn(new Field(release, { locate: () => root.locate() }), namespace, reject);
  if (object.name !== '') return [object];
  // A nameless document of a kind that is not built in is the config of some unknown tool.
  return isBuiltInGroup(object.group) && isBuiltInKind(kind)
    ? refuse(`this ${kind} has no name`)
    : [];
}
