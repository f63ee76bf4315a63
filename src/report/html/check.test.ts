import { beforeAll, describe, expect, it } from 'vitest';
import { PAIRED_EXAMPLES } from '../../../test/support/examples.ts';
import { fleetOf, reportOf } from '../../../test/support/fleet-report.ts';
import { checked } from '../../../test/support/project.ts';
import { mergeResults } from '../../check/merge.ts';
import type { CheckResult } from '../../check/result.ts';
import { adoptionOf } from '../../track/adoption.ts';
import { STANDING_CODES } from './check-page.ts';
import { checkPageOf } from './check.ts';

describe('the page of a check', () => {
  let result: CheckResult;
  beforeAll(async () => {
    ({ result } = await checked('examples', PAIRED_EXAMPLES));
  });

  it('has behind each cell the findings or notes that give its verdict', () => {
    const { workloads, findings, operations, causes } = checkPageOf(reportOf(result));
    const VERDICTS = { error: 'fails', warning: 'at-risk' };
    for (const [position, { verdicts, notes }] of workloads.entries()) {
      for (const [at, operation] of operations.entries()) {
        const behind = [
          ...findings
            .filter(
              (each) => each.workloads.includes(position) && each.operations.includes(operation),
            )
            .flatMap(({ severity }) => VERDICTS[severity] ?? []),
          ...notes
            .filter((each) => each.operations.includes(operation))
            .map(({ cause }) => causes[cause].verdict),
        ];
        if (/clear|not-applicable/.test(verdicts[at])) expect(behind).toEqual([]);
        else expect(behind).toContain(verdicts[at]);
      }
    }
    expect(workloads[0].verdicts).toContain('fails');
  });

  it('counts adoption as --adoption does', () => {
    const { workloads, rules } = checkPageOf(reportOf(result));
    const counted = rules.map(({ id }, position) => ({
      rule: id,
      ...Object.fromEntries(
        Object.entries(STANDING_CODES).map(([standing, code]) => [
          standing,
          workloads.filter(({ standings }) => standings[position] === code).length,
        ]),
      ),
    }));
    expect(adoptionOf(result)).toMatchObject(counted);
  });

  it('keeps apart the workloads of one name in two repositories', () => {
    const parts = ['shop', 'blog'].map((repository) => ({ ...fleetOf(1), repository }));
    const page = checkPageOf(reportOf(mergeResults(parts, { haveOwnPaths: false })));
    expect(page.title).toBe('2 repositories');
    expect(new Set(page.workloads.map(({ id }) => id)).size).toBe(2);
    expect(
      page.findings.map(({ workloads }) => workloads.map((at) => page.workloads[at]?.repository)),
    ).toEqual(page.findings.map(({ repository }) => [repository]));
  });

  it('shows a finding of a rule that this release does not have', () => {
    const fleet = fleetOf(1);
    const findings = fleet.findings.map((each) => ({ ...each, rule: 'from-the-future' }));
    const page = checkPageOf(reportOf({ ...fleet, findings }));
    expect(page.rules.at(-1)).toMatchObject({ id: 'from-the-future', why: undefined });
    expect(page.findings).toHaveLength(1);
  });
});
