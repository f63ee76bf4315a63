import { InputError } from '../../base/problem.ts';

/** A Kubernetes release by its minor number: 31 is 1.31. Patch releases change nothing that we model. */
export type KubeVersion = number;

export const NEWEST_KNOWN_VERSION: KubeVersion = 36;

/** Reads "1.31", "v1.31.2" and vendors' forms such as "v1.31.2-eks-7f9249a". */
export function parseKubeVersion(text: string): KubeVersion | undefined {
  const minor = /^v?1\.(\d{1,3})(\.(\d+|x))?([-+][\w.+-]*)?$/.exec(text.trim())?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** @throws InputError */
export function givenKubeVersion(text: string | undefined): KubeVersion | undefined {
  const version = text === undefined ? undefined : parseKubeVersion(text);
  if (text !== undefined && version === undefined) {
    throw new InputError(`"${text}" is not a Kubernetes version. Write it as in 1.33 or v1.33.2.`);
  }
  return version;
}

export function formatKubeVersion(version: KubeVersion): string {
  return `1.${version}`;
}
