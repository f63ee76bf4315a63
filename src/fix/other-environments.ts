import { InputError } from '../base/problem.ts';
import type { RunConfig } from '../workspace/options.ts';
import { type Analysed, IndexedAnalysis } from './indexed-analysis.ts';

/**
 * A run for one environment has rendered no other, yet an edit of a chart or a base reaches them too.
 * @param drafted The run's config, with the drafts that it is about to write.
 * @throws InputError If any other environment would be worse off.
 */
export async function assertHarmsNoOtherEnvironment(
  drafted: RunConfig,
  analyse: (config: RunConfig) => Promise<Analysed>,
): Promise<void> {
  const { environment, load } = drafted;
  if (environment === undefined || !load.drafts?.size) return;
  const everywhere = async (drafts: typeof load.drafts) =>
    new IndexedAnalysis(
      await analyse({ ...drafted, environment: undefined, load: { ...load, drafts } }),
    );
  const before = await everywhere(new Map());
  const regression = before.regressionIn(await everywhere(load.drafts));
  if (!regression) return;
  throw new InputError(
    `The fixes for ${environment} edit what another environment shares, so no file was changed. With them, ${regression.description} Run this without --environment, which leaves out only the fixes that do harm.`,
  );
}
