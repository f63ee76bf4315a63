import { append } from '../../base/collections.ts';
import { SEVERITIES } from '../../rules/rule.ts';
import type { AnalysedUnit } from '../analyse.ts';
import { faultOf } from '../fault.ts';
import type { RuleFinding } from '../run-rules.ts';
import type { Counterparts } from './counterparts.ts';

interface EarlierFinding {
  readonly rank: number;
  readonly message: string;
  readonly workloads: ReadonlySet<string>;
}

/**
 * Returns today's findings that the earlier version does not have. A finding is old if the same rule found
 * the same fault in the same object, no less severely, and for all the workloads that it hits now.
 */
export function newFindingsOf(
  current: readonly AnalysedUnit[],
  earlier: readonly AnalysedUnit[],
  counterparts: Counterparts,
): Set<RuleFinding> {
  const keyOf = ({ rule, report }: RuleFinding, place: string) =>
    `${rule.id} ${place} ${faultOf(report)}`;
  const old = new Map<string, EarlierFinding[]>();
  for (const { inventory, findings } of earlier) {
    for (const finding of findings) {
      const { severity, report, workloads } = finding;
      append(old, keyOf(finding, counterparts.placeBefore(inventory, report.object)), {
        rank: SEVERITIES.indexOf(severity),
        message: report.message,
        workloads: new Set(
          workloads.map(({ object }) => counterparts.placeBefore(inventory, object)),
        ),
      });
    }
  }

  const fresh = new Set<RuleFinding>();
  for (const { inventory, findings } of current) {
    const taken = new Set<EarlierFinding>();
    const isOld = (finding: RuleFinding, needsSameWords: boolean) => {
      const { severity, report, workloads } = finding;
      const same = old
        .get(keyOf(finding, counterparts.formerPlaceOf(inventory, report.object)))
        ?.find(
          (each) =>
            !taken.has(each) &&
            (!needsSameWords || each.message === report.message) &&
            each.rank <= SEVERITIES.indexOf(severity) &&
            workloads.every(({ object }) =>
              each.workloads.has(counterparts.formerPlaceOf(inventory, object)),
            ),
        );
      if (same) taken.add(same);
      return same !== undefined;
    };
    // Of two findings with one fault, the one that reads as before is the old one.
    const reworded = findings.filter((finding) => !isOld(finding, true));
    for (const finding of reworded) if (!isOld(finding, false)) fresh.add(finding);
  }
  return fresh;
}
