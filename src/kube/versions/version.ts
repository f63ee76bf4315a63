import { InputError } from '../../base/problem.ts';

/** A Kubernetes release by its minor number: 31 is 1.31. Patch releases change nothing we model. */
export type KubeVersion = number;

export const NEWEST_KNOWN_VERSION: KubeVersion = 37;

/** Reads "1.31", "v1.31.2" and vendors' forms such as "v1.31.2-eks-7f9249a". */
export function parseKubeVersion(text: string): KubeVersion | undefined {
  const minor = /^v?1\.(\d{1,3})(\.(\d+|x))?([-+][\w.+-]*)?$/.exec(text.trim())?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** Parses a version that the user gave, and throws an `InputError` if it is invalid. */
export function givenKubeVersion(text: string | undefined): KubeVersion | undefined {
  if (text === undefined) return undefined;
  const version = parseKubeVersion(text);
  if (version !== undefined) return version;
  throw new InputError(`"${text}" is not a Kubernetes version. Write it as in 1.33 or v1.33.2.`);
}

export function formatKubeVersion(version: KubeVersion): string {
  return `1.${version}`;
}
