import { groupBy, unique } from '../../base/collections.ts';
import type { WorkloadResult } from '../../check/result.ts';
import { OPERATIONS } from '../../rules/rule.ts';
import { nameOf } from '../../rules/wording.ts';
import { declaredEnvironmentOf } from '../reach.ts';
import { worstFirst } from '../verdicts.ts';

/** With more workloads than this, those that nothing puts at risk are only counted, by their verdicts. */
const MOST_ROWS_IN_FULL = 20;
/** Environments multiply the rows, so only the worst of theirs are named. */
const MOST_ROWS_OF_ENVIRONMENTS = 40;

interface TableSection {
  /** The environments or units in each of which the rows hold. */
  readonly places: readonly string[];
  readonly rows: readonly WorkloadResult[];
}

export function placeOf(workload: WorkloadResult): string {
  return declaredEnvironmentOf(workload) ?? workload.unit;
}

export function patternOf({ verdicts }: WorkloadResult): string {
  return OPERATIONS.map((operation) => verdicts[operation]).join();
}

/** Divides workloads into the sections of the table, and those that are only counted. */
export function sectionsOf(workloads: readonly WorkloadResult[]): {
  sections: TableSection[];
  counted: WorkloadResult[];
} {
  if (workloads.length <= MOST_ROWS_IN_FULL) return { sections: byPlace(workloads), counted: [] };
  const troubled = workloads.filter(({ verdicts }) =>
    Object.values(verdicts).some((each) => each === 'fails' || each === 'at-risk'),
  );
  const isDeployed = (each: WorkloadResult) => declaredEnvironmentOf(each) !== undefined;
  const loose = troubled.filter((each) => !isDeployed(each));
  // A row that is the same in several environments is given once, under all of them.
  const alike = [
    ...groupBy(
      worstFirst(troubled.filter(isDeployed)),
      (each) => `${nameOf(each)} ${patternOf(each)}`,
    ).values(),
  ].slice(0, MOST_ROWS_OF_ENVIRONMENTS);
  const placesOf = (same: readonly WorkloadResult[]) => unique(same.map(placeOf)).toSorted();
  const deployed = [...groupBy(alike, (same) => placesOf(same).join('\n')).values()].map(
    (group) => ({
      places: placesOf(group.flat()),
      rows: group.flatMap(([first]) => first ?? []),
    }),
  );
  const shown = new Set([...alike.flat(), ...loose]);
  return {
    sections: [...deployed, ...byPlace(loose)],
    counted: workloads.filter((each) => !shown.has(each)),
  };
}

function byPlace(workloads: readonly WorkloadResult[]): TableSection[] {
  return [...groupBy(workloads, placeOf)].map(([place, rows]) => ({ places: [place], rows }));
}
