import { gunzipSync } from 'node:zlib';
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

/** What a Secret of Helm's says was deployed: the kinds and names of a release's objects, and nothing of their contents. */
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

/** Helm zips it and encodes it in base64, and the API encodes it again. Like Helm, this also takes it unzipped. */
function decode(encoded: string): unknown {
  const bytes = Buffer.from(Buffer.from(encoded, 'base64').toString(), 'base64');
  const isZipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  try {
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
    // Helm has applied it, so it is some YAML that we are stricter about. Its type is still plain to see.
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
