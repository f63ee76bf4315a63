import { sum } from '../../base/collections.ts';
import { Inventory } from '../../inventory/inventory.ts';
import { TwoVersions } from '../../workspace/against.ts';
import type { Neighbourhood } from '../../workspace/earlier/reach.ts';
import type { RunConfig } from '../../workspace/options.ts';
import { analyseWorkspace, type Analysis } from '../analyse.ts';
import type { CheckResult } from '../result.ts';
import type { RuleFinding } from '../run-rules.ts';
import { Counterparts } from './counterparts.ts';
import { inputOfBoth, newInputOf } from './earlier-input.ts';
import { newFindingsOf } from './new-findings.ts';
import { changesOf } from './workload-changes.ts';
import { worseVerdictsOf } from './worse-verdicts.ts';

interface ComparisonRun {
  readonly config: RunConfig;
  readonly against: string;
  readonly resultOf: (analysis: Analysis) => CheckResult;
}

/**
 * Checks today's version, and compares it with an earlier one.
 * @throws InputError
 */
export function checkAgainst(
  config: RunConfig,
  against: string,
  resultOf: ComparisonRun['resultOf'],
): Promise<CheckResult> {
  const check = config.isNewOnly ? checkWhatIsNew : checkAll;
  return TwoVersions.with(config, against, (versions) =>
    check(versions, { config, against, resultOf }),
  );
}

async function checkAll(
  versions: TwoVersions,
  { config, against, resultOf }: ComparisonRun,
): Promise<CheckResult> {
  const comparison = versions.compare();
  const now = await analyseWorkspace(comparison.current.workspace, config);
  const { units, kubeVersion } = comparison.earlier.workspace;
  const before = units.map((unit) => new Inventory(unit, undefined, kubeVersion));
  const result = resultOf(now);
  return {
    ...result,
    ...inputOfBoth(result, comparison, versions.unexported, against),
    changes: changesOf(inventoriesOf(now), before, await Counterparts.of(comparison)),
  };
}

async function checkWhatIsNew(versions: TwoVersions, run: ComparisonRun): Promise<CheckResult> {
  const { config, against, resultOf } = run;
  const comparison = versions.compare();
  const { paths, options: load } = comparison.earlier.side.version;
  const now = await analyseWorkspace(comparison.current.workspace, config);
  const before = await analyseWorkspace(comparison.earlier.workspace, config, {
    ...config,
    paths,
    load,
  });
  const counterparts = await Counterparts.of(comparison);
  const fresh = newFindingsOf(now.units, before.units, counterparts);
  if (await versions.touched?.renderAround(whereAbsenceIsClaimed(now, fresh)))
    return checkWhatIsNew(versions, run);

  const units = now.units.map((unit) => ({
    ...unit,
    findings: unit.findings.filter((each) => fresh.has(each)),
  }));
  const result = resultOf({ ...now, units });
  const isKnown = (finding: RuleFinding) => finding.severity !== 'advice' && !fresh.has(finding);
  const known = sum(now.units.map(({ findings }) => findings.filter(isKnown).length));
  const { worse, workloads } = worseVerdictsOf(now, before, fresh, counterparts);
  const { problems, unseen } = newInputOf(result, comparison, before, counterparts, against);
  const leftOut = [...versions.unexported, ...(versions.touched?.unseen() ?? [])];
  return {
    ...result,
    workloads,
    problems,
    unseen: [...unseen, ...leftOut.map(({ reason, subject }) => ({ reason, subject }))],
    changes: changesOf(inventoriesOf(now), inventoriesOf(before), counterparts),
    newOnly: { against, known, untouched: comparison.untouched, worse },
  };
}

function inventoriesOf({ units }: Analysis): Inventory[] {
  return units.map(({ inventory }) => inventory);
}

/** A finding that something is missing holds only if no release beside its own supplies that. */
function whereAbsenceIsClaimed(
  { units }: Analysis,
  fresh: ReadonlySet<RuleFinding>,
): Neighbourhood[] {
  return units.flatMap(({ inventory: { unit }, findings }) => {
    const { environment, standsAlone } = unit;
    if (environment === undefined || standsAlone) return [];
    return findings
      .filter((each) => fresh.has(each) && each.rule.firesOnAbsenceOf && each.severity !== 'advice')
      .map(({ report }) => ({ environment, namespace: report.object.namespace }));
  });
}
