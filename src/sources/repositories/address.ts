/** The address of a git or chart repository, without its user, its password and its query. */
export interface Address {
  /** It is "ssh" for git's short form, host:path, and undefined if the text names none. */
  readonly scheme: string | undefined;
  readonly host: string;
  readonly port: string | undefined;
  /** It has no slash at either end. */
  readonly path: string;
}

const DEFAULT_PORTS = new Set(['22', '80', '443', '9418']);

export function parseAddress(url: string): Address {
  const [, scheme, afterScheme = ''] = /^(?:([a-z][\w+.-]*):\/\/)?(.*)$/is.exec(url.trim()) ?? [];
  const [beforeQuery = ''] = afterScheme.split(/[?#]/, 1);
  // A password may hold a slash. An @ after a plain host belongs to the path, as a digest does.
  const hasNoUser = /^[\w.-]+(:\d+)?\//.test(beforeQuery);
  const rest = hasNoUser ? beforeQuery : beforeQuery.slice(beforeQuery.lastIndexOf('@') + 1);
  const [, host = '', port, colon, path = ''] =
    /^(\[[^\]]*\]|[^:/]*)(?::(\d+)(?=\/|$))?(:)?(.*)$/s.exec(rest) ?? [];
  return {
    scheme: scheme?.toLowerCase() ?? (colon && 'ssh'),
    host: host.toLowerCase(),
    port,
    path: path.split('/').filter(Boolean).join('/'),
  };
}

/** Returns a text that all spellings of one repository share. A server's ssh and https differ in port, so that is left out. */
export function identityOf(url: string): string {
  const { host, path } = parseAddress(url);
  const plain = `${host.replace(/^(www|ssh|altssh)\./, '')}/${path}`.toLowerCase();
  // Azure DevOps and Bitbucket Server give a repository another path over ssh than over https.
  return plain
    .replace(/^dev\.azure\.com\/v3\//, 'dev.azure.com/')
    .replace('/_git/', '/')
    .replace(/^([^/]+)\/scm\/(?=[^/]+\/)/, '$1/')
    .replace(/\/?(\.git)?$/, '');
}

/** Returns the host with any unusual port, which tells one server from another. */
export function serverOf(url: string): string {
  const { host, port } = parseAddress(url);
  return port === undefined || DEFAULT_PORTS.has(port) ? host : `${host}:${port}`;
}
