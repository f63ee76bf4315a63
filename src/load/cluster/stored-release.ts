import { gunzipSync } from 'node:zlib';
import { SNAPSHOT_API_VERSION } from '../../inventory/snapshot.ts';
import { childOf, type Mapping } from '../../source/field.ts';
import { LIMITS } from '../../source/limits.ts';

/** What a Secret of Helm's says was deployed: the kinds and names of a release's objects, and nothing of their contents. */
export function storedReleaseIn(secret: unknown): Mapping | undefined {
  const encoded = childOf(childOf(secret, 'data'), 'release');
  if (childOf(secret, 'type') !== 'helm.sh/release.v1' || typeof encoded !== 'string')
    return undefined;
  const release = decode(encoded);
  const manifest = childOf(release, 'manifest');
  if (typeof manifest !== 'string' || childOf(childOf(release, 'info'), 'status') !== 'deployed')
    return undefined;
  const objects = manifest.split(/^---.*$/m).flatMap((document) => {
    const [apiVersion, kind, name] = [
      /^apiVersion: *(.*)/m,
      /^kind: *(.*)/m,
      /^metadata:[^]*?^ +name: *(.*)/m,
    ].map((pattern) =>
      pattern
        .exec(document)?.[1]
        ?.replaceAll(/["']|\s*#.*/g, '')
        .trim(),
    );
    return apiVersion && kind ? { apiVersion, kind, name } : [];
  });
  const metadata = {
    name: childOf(release, 'name'),
    namespace: childOf(childOf(secret, 'metadata'), 'namespace'),
  };
  return { apiVersion: SNAPSHOT_API_VERSION, kind: 'StoredRelease', metadata, spec: { objects } };
}

/** Helm encodes it in base64, and the API does so again. */
function decode(encoded: string): unknown {
  try {
    const zipped = Buffer.from(Buffer.from(encoded, 'base64').toString(), 'base64');
    return JSON.parse(gunzipSync(zipped, { maxOutputLength: LIMITS.fileBytes }).toString());
  } catch {
    return undefined;
  }
}
