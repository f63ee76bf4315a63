import { groupBy } from '../../base/collections.ts';
import { childOf, type Field, type Mapping } from '../../base/field.ts';
import { LIMITS } from '../../base/limits.ts';
import { SourceFile } from '../../base/source-file.ts';
import { SNAPSHOT_API_VERSION } from '../../inventory/snapshot.ts';
import { type Document, DocumentError } from '../../yaml/document.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';

interface StoredObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string | undefined;
}

/** Summarises a Helm release Secret: the kinds and names of its objects, without their contents. */
export function storedReleaseIn(secret: unknown): Mapping | undefined {
  const encoded = childOf(childOf(secret, 'data'), 'release');
  if (childOf(secret, 'type') !== 'helm.sh/release.v1' || typeof encoded !== 'string')
    return undefined;
  const release = decode(encoded);
  if (childOf(childOf(release, 'info'), 'status') !== 'deployed') return undefined;
  // Helm leaves the manifest out if the chart rendered nothing.
  const manifest = childOf(release, 'manifest') ?? '';
  if (typeof manifest !== 'string') return undefined;
  return {
    apiVersion: SNAPSHOT_API_VERSION,
    kind: 'StoredRelease',
    metadata: {
      name: childOf(release, 'name'),
      namespace: childOf(childOf(secret, 'metadata'), 'namespace'),
    },
    spec: {
      revision: childOf(release, 'version'),
      objects: splitDocuments(new SourceFile('release', manifest)).flatMap(objectsOfDocument),
    },
  };
}

/** An upgrade that was interrupted can leave two revisions marked as deployed. Helm goes by the later. */
export function latestReleases(releases: readonly Mapping[]): Mapping[] {
  const revisionOf = (release: Mapping) => Number(childOf(release['spec'], 'revision'));
  const byName = groupBy(releases, ({ metadata }) => JSON.stringify(metadata));
  return [...byName.values()].map((revisions) =>
    revisions.reduce((latest, each) => (revisionOf(each) > revisionOf(latest) ? each : latest)),
  );
}

/** Decodes a release, which Helm gzips (optionally) and base64-encodes, and the API encodes again. */
function decode(encoded: string): unknown {
  const bytes = Buffer.from(Buffer.from(encoded, 'base64').toString(), 'base64');
  const isZipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  try {
    // An import would add to the start of every run, and few inputs hold a stored release.
    const { gunzipSync } = process.getBuiltinModule('node:zlib');
    const json = isZipped ? gunzipSync(bytes, { maxOutputLength: LIMITS.fileBytes }) : bytes;
    return JSON.parse(json.toString());
  } catch {
    return undefined;
  }
}

function objectsOfDocument(document: Document): StoredObject[] {
  try {
    return objectsAt(document.parse());
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    // Helm applied this YAML, so our parser is just stricter. The type can still be read from the text.
    const apiVersion = /^apiVersion: *["']?([\w./-]+)/m.exec(document.text)?.[1];
    const kind = /^kind: *["']?(\w+)/m.exec(document.text)?.[1];
    return apiVersion && kind ? [{ apiVersion, kind, name: undefined }] : [];
  }
}

function objectsAt(root: Field): StoredObject[] {
  const apiVersion = root.get('apiVersion').text();
  const kind = root.get('kind').text();
  if (kind === 'List') return root.get('items').items().flatMap(objectsAt);
  const name = root.get('metadata', 'name').text();
  return apiVersion && kind ? [{ apiVersion, kind, name }] : [];
}
