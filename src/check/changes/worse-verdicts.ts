import { groupBy } from '../../base/collections.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { type Operation, OPERATIONS } from '../../rules/rule.ts';
import type { AnalysedUnit, Analysis } from '../analyse.ts';
import { Owners } from '../owners.ts';
import type { Verdict, WorkloadResult, WorseVerdict } from '../result.ts';
import type { RuleFinding } from '../run-rules.ts';
import { oneRowEach, workloadResultsOf } from '../workload-results.ts';
import type { Counterparts } from './counterparts.ts';

/** A risk that is only advice gives way to `down` in the table, so it ranks below that. */
const RANKS: Readonly<Record<Verdict | 'advised-risk', number>> = {
  fails: 5,
  'at-risk': 4,
  down: 3,
  'advised-risk': 2,
  unseen: 1,
  clear: 0,
  'not-applicable': 0,
};

/** Returns the verdicts that have got worse, and the rows of the workloads that have one or a new finding. */
export function worseVerdictsOf(
  current: Analysis,
  earlier: Analysis,
  fresh: ReadonlySet<RuleFinding>,
  counterparts: Counterparts,
): { worse: WorseVerdict[]; workloads: WorkloadResult[] } {
  const owners = new Owners(current.config);
  const rowsOf = (
    { units, workspace }: Analysis,
    placeOf: (unit: AnalysedUnit, object: KubeObject) => string,
  ) => {
    const rows = units.flatMap((unit) =>
      workloadResultsOf(unit, owners, workspace.targetVersion).map((row) => ({
        ...row,
        place: placeOf(unit, row.object),
      })),
    );
    return [...groupBy(rows, ({ object }) => object)].flatMap(([object, alike]) =>
      oneRowEach(alike).map((result) => ({
        object,
        result,
        places: alike.map(({ place }) => place),
      })),
    );
  };
  const byPlace = new Map(
    rowsOf(earlier, ({ inventory }, object) => counterparts.placeBefore(inventory, object)).flatMap(
      ({ result, places }) => places.map((place) => [place, result] as const),
    ),
  );
  const hit = new Set([...fresh].flatMap(({ workloads }) => workloads.map(({ object }) => object)));

  const worse: WorseVerdict[] = [];
  const workloads: WorkloadResult[] = [];
  for (const { object, result, places } of rowsOf(current, ({ inventory }, each) =>
    counterparts.formerPlaceOf(inventory, each),
  )) {
    const before = places.map((place) => byPlace.get(place)).find(Boolean);
    const operations = OPERATIONS.filter(
      (each) => rankOf(result, each) > (before ? rankOf(before, each) : 0),
    );
    if (before && operations.length === 0 && !hit.has(object)) continue;
    const { kind, namespace, name, unit, environment = unit, verdicts } = result;
    for (const operation of operations) {
      worse.push({
        kind,
        namespace,
        name,
        unit,
        environment,
        operation,
        ...(before && { from: before.verdicts[operation] }),
        to: verdicts[operation],
        hasFinding: !isNoted(result, operation),
      });
    }
    const notes = result.notes.filter(
      (note) => !before || note.operations.some((each) => operations.includes(each)),
    );
    workloads.push({ ...result, notes });
  }
  return { worse, workloads };
}

function isNoted({ notes, verdicts }: WorkloadResult, operation: Operation): boolean {
  return notes.some(
    ({ verdict, operations }) => verdict === verdicts[operation] && operations.includes(operation),
  );
}

function rankOf(result: WorkloadResult, operation: Operation): number {
  const verdict = result.verdicts[operation];
  return RANKS[verdict === 'at-risk' && isNoted(result, operation) ? 'advised-risk' : verdict];
}
