import { groupBy, unique } from '../base/collections.ts';
import { findingsOf, mergeFindings, referenceTo } from '../check/findings.ts';
import type { Finding } from '../check/result.ts';
import type { AppliedFix } from './batch.ts';
import type { FixOutcome } from './fix-loop.ts';
import { previewOf } from './preview.ts';
import type { Fixed, Left } from './result.ts';
import type { Analysed, Found } from './survey.ts';

export function fixedOf({ found, edits }: AppliedFix): Fixed {
  const [first] = found;
  return {
    rule: first.rule.id,
    object: referenceTo(first.report.object),
    safety: first.safety ?? 'unsafe',
    ...descriptionOf(first),
    files: unique(edits.map(({ file }) => file.name)),
    units: unique(found.map(({ inventory }) => inventory.unit.name)),
  };
}

/** In the order of `check`, and like there only once for all the units that share the lines. */
export function leftOf(remaining: readonly Found[], mended: FixOutcome<Analysed>): Left[] {
  // Merging copies a finding, and keeps its location.
  const foundAt = new Map<Finding['location'], Found>();
  const byUnit = [...groupBy(remaining, ({ inventory }) => inventory).values()].map((own) =>
    own.flatMap((found) => {
      const findings = findingsOf([found], found.inventory);
      for (const { location } of findings) foundAt.set(location, found);
      return findings;
    }),
  );
  return mergeFindings(byUnit).map((finding) => {
    const found = foundAt.get(finding.location);
    if (!found?.safety) return { finding, status: 'manual' };
    const refusal = mended.refusalOf(found);
    if (!refusal) return { finding, status: 'unsafe', ...descriptionOf(found) };
    const change = previewOf(found.report.fix?.changes ?? [], found.inventory);
    return {
      finding,
      status: 'refused',
      ...descriptionOf(found),
      reason: refusal.message,
      ...(refusal.location && { location: refusal.location }),
      ...(change !== '' && { change }),
    };
  });
}

function descriptionOf({
  rule,
  report: { fix },
  safety,
}: Found): Pick<Fixed, 'summary' | 'effect'> {
  const effect = fix?.effect ?? (safety === 'unsafe' ? rule.fix.note : undefined);
  return { summary: fix?.summary ?? '', ...(effect !== undefined && { effect }) };
}
