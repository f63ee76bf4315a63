import { groupBy, unique } from '../base/collections.ts';
import { count, list } from '../base/words.ts';
import { countsAsWarning } from '../check/exit-code.ts';
import type { CheckResult, WorkloadChange, WorseVerdict } from '../check/result.ts';
import { nameOf } from '../rules/wording.ts';
import { NO_ENVIRONMENT } from '../sources/environment-name.ts';
import { VERDICT_LOOKS } from './verdicts.ts';

const MOST_NAMED = 12;

type Subject = WorkloadChange | WorseVerdict;

/** Returns a line for each thing that the change will do, with all the workloads that it does that to. */
export function describeChanges({ changes = [] }: CheckResult): string[] {
  return linesOf(changes, describeEffects);
}

/** Says what the change does to one workload. */
export function describeEffects(own: readonly WorkloadChange[]): string {
  return own.map(({ message }) => message).join('; ');
}

/** Returns a line for each way in which the verdicts of workloads that were there before got worse. */
export function describeWorse(result: CheckResult): string[] {
  return linesOf(fallenVerdictsOf(result), describeSteps);
}

/** Leaves out the verdicts of new workloads, which have not fallen from anything. */
export function fallenVerdictsOf({ newOnly }: CheckResult): WorseVerdict[] {
  return newOnly?.worse.filter(({ from }) => from !== undefined) ?? [];
}

/** Says how the verdicts of one workload got worse. */
export function describeSteps(own: readonly WorseVerdict[]): string {
  const stepOf = ({ from = 'clear', to }: WorseVerdict) =>
    `from ${VERDICT_LOOKS[from].words} to ${VERDICT_LOOKS[to].words}`;
  const operationsOf = (alike: readonly WorseVerdict[]) => alike.map(({ operation }) => operation);
  return [...groupBy(own, stepOf)]
    .map(([step, alike]) => `${list(operationsOf(alike), 5)} ${step}`)
    .join('; ');
}

/** Returns the sentences that say what `--new-only` left out. */
export function describeNewOnly({ newOnly }: CheckResult): string | undefined {
  if (!newOnly) return undefined;
  const { against, known, untouched, worse } = newOnly;
  const { length } = worse.filter(countsAsWarning);
  return [
    `Only what is new or worse than in ${against} is shown.`,
    length > 0 &&
      `${count(length, 'verdict')} got worse with no finding, which fails --fail-on warning.`,
    known > 0 && `Left out: ${count(known, 'finding')} that it has too.`,
    untouched > 0 && `Not rendered: ${count(untouched, 'release')} that the change does not touch.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function linesOf<Item extends Subject>(
  items: readonly Item[],
  describe: (own: readonly Item[]) => string,
): string[] {
  const hasPlaces = items.some(({ environment }) => environment !== NO_ENVIRONMENT);
  const subjectOf = (item: Item) =>
    `${nameOf(item)}${hasPlaces ? ` in ${item.environment}` : ''}${item.repository ? ` of ${item.repository}` : ''}`;
  const byWorkload = groupBy(items, (item) => `${item.unit} ${subjectOf(item)}`);
  return [...groupBy(byWorkload.values(), describe)].map(
    ([text, alike]) => `${list(unique(alike.flat().map(subjectOf)), MOST_NAMED)}: ${text}.`,
  );
}
