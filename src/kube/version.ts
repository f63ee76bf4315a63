/** A Kubernetes release by its minor number: 31 is 1.31. Patch releases change nothing that we model. */
export type KubeVersion = number;

export const NEWEST_KNOWN_VERSION: KubeVersion = 36;

/** Reads "1.31", "v1.31.2" and vendors' forms such as "v1.31.2-eks-7f9249a". */
export function parseKubeVersion(text: string): KubeVersion | undefined {
  const minor = /^v?1\.(\d{1,3})(\.(\d+|x))?([-+][\w.+-]*)?$/.exec(text.trim())?.[1];
  return minor === undefined ? undefined : Number(minor);
}

export function formatKubeVersion(version: KubeVersion): string {
  return `1.${version}`;
}
