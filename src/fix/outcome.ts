import { unique } from '../base/collections.ts';
import { referenceTo } from '../check/findings.ts';
import { mergeFindings } from '../check/merge-findings.ts';
import type { AppliedFix } from './batch.ts';
import type { FixOutcome } from './fix-loop.ts';
import type { Analysed, TrackedFinding } from './indexed-analysis.ts';
import { previewOf } from './preview.ts';
import type { Fixed, Left } from './result.ts';
import { locateFindings } from './shown-findings.ts';

export function fixedOf({ findings, edits }: AppliedFix): Fixed {
  const [first] = findings;
  return {
    rule: first.rule.id,
    object: referenceTo(first.report.object),
    safety: first.safety ?? 'unsafe',
    ...descriptionOf(first),
    files: unique(edits.map(({ file }) => file.name)),
    units: unique(findings.map(({ inventory }) => inventory.unit.name)),
  };
}

/** Lists the remaining findings as `check` does: in order, and merged where units share lines. */
export function leftOf(
  remaining: readonly TrackedFinding[],
  outcome: FixOutcome<Analysed>,
): Left[] {
  const { byUnit, trackedOf } = locateFindings(remaining);
  return mergeFindings(byUnit).map((finding) => {
    const tracked = trackedOf(finding);
    if (!tracked?.safety) return { finding, status: 'manual' };
    const refusal = outcome.refusalOf(tracked);
    if (!refusal) return { finding, status: 'unsafe', ...descriptionOf(tracked) };
    const change = previewOf(tracked.report.fix?.changes ?? [], tracked.inventory);
    return {
      finding,
      status: 'refused',
      ...descriptionOf(tracked),
      reason: refusal.message,
      ...(refusal.location && { location: refusal.location }),
      ...(change !== '' && { change }),
    };
  });
}

function descriptionOf({
  rule,
  report,
  safety,
}: TrackedFinding): Pick<Fixed, 'summary' | 'effect'> {
  const { fix } = report;
  const effect = fix?.effect ?? (safety === 'unsafe' ? rule.fix.note : undefined);
  return { summary: fix?.summary ?? '', ...(effect !== undefined && { effect }) };
}
