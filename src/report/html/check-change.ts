import { groupBy } from '../../base/collections.ts';
import type { CheckResult, WorkloadChange, WorseVerdict } from '../../check/result.ts';
import { nameOf } from '../../rules/wording.ts';
import { environmentOf } from '../../sources/environment-name.ts';
import { describeEffects, describeNewOnly, describeSteps, fallenVerdictsOf } from '../changes.ts';
import type { ChangeEntry, Comparison } from './check-page.ts';
import { environmentNamedBy, idOf, type WorkloadRows } from './workload-rows.ts';

/** Returns what `--against` found, with one entry for each workload that the change touches. */
export function comparisonOf(result: CheckResult, rows: WorkloadRows): Comparison | undefined {
  const { changes, newOnly } = result;
  if (!changes) return undefined;
  const entriesOf = <Item extends WorkloadChange | WorseVerdict>(
    items: readonly Item[],
    describe: (own: readonly Item[]) => string,
  ) =>
    [
      ...groupBy(
        items,
        (each) => `${each.environment} ${idOf(each, each.unit, each.repository)}`,
      ).values(),
    ].flatMap((own): ChangeEntry[] => {
      const [first] = own;
      if (!first) return [];
      const { namespace, unit, environment, repository } = first;
      const [position, row] = rows.in([unit], first, repository)[0] ?? [];
      // Every change names an environment, which for a unit that nothing deploys is only its folder.
      const isDeclared = row
        ? row.isEnvironmentDeclared
        : environment !== environmentOf({ name: unit });
      return [
        {
          name: nameOf(first),
          namespace,
          environment: isDeclared ? environment : environmentNamedBy(unit),
          unit,
          repository,
          workload: position,
          text: describe(own),
        },
      ];
    });
  return {
    newOnly: newOnly && { against: newOnly.against, note: describeNewOnly(result) ?? '' },
    changes: entriesOf(changes, describeEffects),
    worse: entriesOf(fallenVerdictsOf(result), describeSteps),
  };
}
