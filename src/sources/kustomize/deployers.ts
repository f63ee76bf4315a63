import { getOrCreate } from '../../base/collections.ts';
import { statOf } from '../../base/paths.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { MENTIONS_DEPLOYER } from '../deployment.ts';
import { type Kustomization, withIncluded } from './kustomization.ts';

/** Whether an overlay seems to hold objects that deploy others. */
export const namesDeployers = searchFor(MENTIONS_DEPLOYER);

/** Whether an overlay holds Flux's own objects, so that Flux is what builds it. */
export const namesFluxObjects = searchFor(/apiVersion"?: *["']?\w+\.toolkit\.fluxcd\.io\//);

function searchFor(pattern: RegExp): (overlay: Kustomization, context: LoadContext) => boolean {
  const answers = new WeakMap<Kustomization, boolean>();
  return (overlay, context) => {
    const mentions = (path: string) =>
      statOf(path)?.isFile() === true &&
      pattern.test(ignoringBadInput(() => context.read(path).text) ?? '');
    return withIncluded(overlay).some((each) =>
      getOrCreate(answers, each, () => [...each.paths.keys()].some(mentions)),
    );
  };
}
