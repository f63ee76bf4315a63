import { argoCd } from './argocd/source.ts';
import { cluster } from './cluster/source.ts';
import { files } from './files/source.ts';
import { flux } from './flux/source.ts';
import { helmfile } from './helmfile/source.ts';
import { helm } from './helm/source.ts';
import { k3s } from './k3s/source.ts';
import { kustomize } from './kustomize/source.ts';
import { openShift } from './openshift/source.ts';
import { otherTools } from './other-tools/source.ts';
import type { Source } from './source.ts';

/**
 * Every source. Units come in this order, and an earlier source has the first claim on a file. `files`
 * is the exception: it reads whatever no source has claimed once all have had their turn.
 */
export const SOURCES: readonly Source[] = [
  cluster,
  files,
  helm,
  kustomize,
  helmfile,
  argoCd,
  flux,
  k3s,
  openShift,
  otherTools,
];
