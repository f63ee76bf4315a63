import { gzipSync } from 'node:zlib';

/** The Secret in which Helm keeps a revision of the release `web`. */
export function helmSecret(
  manifest: string | undefined,
  { version = 1, status = 'deployed', isZipped = true } = {},
) {
  const release = { name: 'web', version, info: { status }, config: { key: 'hush' }, manifest };
  const bytes = Buffer.from(JSON.stringify(release));
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: { namespace: 'shop', name: `sh.helm.release.v1.web.v${version}` },
    data: { release: btoa((isZipped ? gzipSync(bytes) : bytes).toString('base64')) },
  };
}
