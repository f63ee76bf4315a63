import { compareText, sum } from '../base/collections.ts';
import { type Verdict, VERDICTS, type WorkloadResult } from '../check/result.ts';
import { OPERATIONS } from '../rules/rule.ts';

/** The sign and the words by which every format shows a verdict. */
export const VERDICT_LOOKS: Readonly<
  Record<Verdict, { readonly sign: string; readonly words: string }>
> = {
  fails: { sign: '✗', words: 'fails' },
  'at-risk': { sign: '!', words: 'at risk' },
  'not-applicable': { sign: '·', words: 'does not apply' },
  down: { sign: '▽', words: 'down by design' },
  unseen: { sign: '?', words: 'not seen' },
  clear: { sign: '✓', words: 'clear' },
};

/** One verdict outweighs a whole row of the next lighter one. */
const WEIGHTS: Readonly<Record<Verdict, number>> = {
  fails: 6 ** 3,
  'at-risk': 6 ** 2,
  down: 6,
  unseen: 1,
  'not-applicable': 0,
  clear: 0,
};

export function worstFirst(workloads: readonly WorkloadResult[]): WorkloadResult[] {
  return workloads
    .map((workload) => ({
      workload,
      weight: sum(Object.values(workload.verdicts).map((verdict) => WEIGHTS[verdict])),
    }))
    .toSorted((a, b) => b.weight - a.weight || compareText(a.workload.name, b.workload.name))
    .map(({ workload }) => workload);
}

/** Returns the verdicts that a table of these workloads has, so that its legend explains no others. */
export function verdictsAmong(workloads: readonly WorkloadResult[]): Verdict[] {
  const given = new Set<Verdict>();
  for (const { verdicts } of workloads)
    for (const operation of OPERATIONS) given.add(verdicts[operation]);
  return VERDICTS.filter((verdict) => given.has(verdict));
}
