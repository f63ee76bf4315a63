import { isUnitIn } from '../workspace/environment-option.ts';
import type { Drafts } from './batch.ts';
import {
  type Analysed,
  IndexedAnalysis,
  type Regression,
  type TrackedFinding,
} from './indexed-analysis.ts';
import { goneAmong } from './shown-findings.ts';
import { sideEffectOf } from './side-effects.ts';

/** A run for one environment checks no other, yet an edit of a chart or a base reaches them too. */
export class OtherEnvironments {
  readonly #analyses = new WeakMap<Drafts, IndexedAnalysis>();

  constructor(
    private readonly environment: string,
    private readonly analyseAll: (drafts: Drafts) => Promise<Analysed>,
  ) {}

  /** Finds what the fixes that lead from one set of drafts to the next make worse in another environment. */
  async regressionBetween(
    earlier: Drafts,
    later: Drafts,
    tried: readonly TrackedFinding[],
  ): Promise<Regression | undefined> {
    const before = await this.#analysisWith(earlier);
    const after = await this.#analysisWith(later);
    // An object that shares the lines may have the same fault, and then the same fix is no side effect.
    const alsoMended = [...goneAmong(before.findings, after.findings)].filter(({ rule }) =>
      tried.some((each) => each.rule === rule),
    );
    return (
      before.regressionIn(after) ??
      sideEffectOf([...tried, ...alsoMended], before.analysis, after.analysis)
    );
  }

  async #analysisWith(drafts: Drafts): Promise<IndexedAnalysis> {
    const known = this.#analyses.get(drafts);
    if (known) return known;
    const { units, problems } = await this.analyseAll(drafts);
    const others = units.filter(({ inventory }) => !isUnitIn(inventory.unit, this.environment));
    const analysis = new IndexedAnalysis({ units: others, problems });
    this.#analyses.set(drafts, analysis);
    return analysis;
  }
}
