import { getOrCreate } from '../../base/collections.ts';
import { statOf } from '../../base/paths.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { MENTIONS_DEPLOYER } from '../deployment.ts';
import { type Kustomization, withIncluded } from './kustomization.ts';

const answers = new WeakMap<Kustomization, boolean>();

/** Whether an overlay seems to hold objects that deploy others. A wrong answer only costs time. */
export function namesDeployers(overlay: Kustomization, context: LoadContext): boolean {
  const mentions = (path: string) =>
    statOf(path)?.isFile() === true &&
    MENTIONS_DEPLOYER.test(ignoringBadInput(() => context.read(path).text) ?? '');
  return withIncluded(overlay).some((each) =>
    getOrCreate(answers, each, () => [...each.paths.keys()].some(mentions)),
  );
}
