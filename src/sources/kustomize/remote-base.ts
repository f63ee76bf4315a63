/** A folder in a git repository, as a kustomization names it. */
export interface RemoteBase {
  readonly url: string;
  readonly path: string;
  readonly revision: string | undefined;
}

const HOST = /^([a-z][\w+.-]*:\/\/[^/]*\/|[\w.-]+@[\w.-]+[:/]|[\w.-]+[:/])/i;
/** These mark where the repository's own name ends, in the order in which kustomize looks for them. */
const REPOSITORY_ENDS = [
  /^(.*?_git\/[^/]+)\/*(.*)$/,
  /^(.*?)\/\/(.*)$/,
  /^(.*?\.git)(?:\/+(.*))?$/,
  /^([^/]+\/[^/]+)\/*(.*)$/,
];

/** Returns undefined for the URL of a single file, which kustomize downloads without git. */
export function parseRemoteBase(reference: string): RemoteBase | undefined {
  const [address = '', query] = reference.replace(/^git::/i, '').split('?');
  if (/^https?:.*\.(ya?ml|json)$/i.test(address) && query === undefined) return undefined;
  const host = HOST.exec(address)?.[0] ?? '';
  const parts = REPOSITORY_ENDS.map((end) => end.exec(address.slice(host.length))).find(Boolean);
  if (!parts) return undefined;
  const parameters = new URLSearchParams(query);
  const hasScheme = host.includes('://') || host.includes('@');
  return {
    url: `${hasScheme ? host : `https://${host.replace(/^gh:/, 'github.com:').slice(0, -1)}/`}${parts[1]}`,
    path: parts[2] || '.',
    revision: parameters.get('ref') ?? parameters.get('version') ?? undefined,
  };
}
