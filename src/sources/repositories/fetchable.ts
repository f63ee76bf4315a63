import { parseAddress } from './address.ts';

export interface WantedChart {
  readonly url: string;
  readonly name: string;
  /** A version, a range or a digest. It is empty for the newest. */
  readonly range: string;
}

export const GIT_PROTOCOLS = ['https', 'http', 'ssh', 'git'];
const CHART_PROTOCOLS = ['https', 'http', 'oci'];

/** Returns the URL to give to git, or `undefined` for one that a repository may not make us fetch. */
export function fetchableGitUrl(url: string): string | undefined {
  // Kustomize takes a bare host and path for HTTPS, where git would take it for a folder.
  const full = /^\w[\w-]*(\.[\w-]+)+\//.test(url) ? `https://${url}` : url;
  // git reads NAME::ADDRESS as a program to run, and a colon after a slash as part of a path.
  const isRemote = /^[^/:]{2,}:(?!:)/.test(full) && !/^file:/i.test(full);
  return isRemote && hasServer(full, GIT_PROTOCOLS) ? full : undefined;
}

export function isFetchableChart({ url, name, range }: WantedChart): boolean {
  return (
    (aliasIn(url) !== undefined || hasServer(url, CHART_PROTOCOLS)) &&
    name.split('/').every((part) => /^\w[\w.-]*$/.test(part)) &&
    !/\p{Cc}/u.test(range)
  );
}

/** A dependency may name its repository as the user has named it in `helm repo add`. */
export function aliasIn(url: string): string | undefined {
  return /^(?:@|alias:)(\w[\w.-]*)$/.exec(url)?.[1];
}

export function isDigest(text: string): boolean {
  return /^sha256:[\da-f]{64}$/.test(text);
}

export function isCommit(text: string): boolean {
  return /^[\da-f]{40}$/i.test(text);
}

function hasServer(url: string, protocols: readonly string[]): boolean {
  const { scheme = '', host } = parseAddress(url);
  const mayBeOption = /(^|:\/\/)-|[\s\p{Cc}]/u.test(url);
  return protocols.includes(scheme) && /^(\w[\w.-]*|\[[\da-f:.]+\])$/.test(host) && !mayBeOption;
}
