import { groupBy, unique } from '../../base/collections.ts';
import type { ObjectReference, WorkloadResult } from '../../check/result.ts';
import { environmentOf, suggestedBy } from '../../sources/environment-name.ts';

type Row = readonly [position: number, workload: WorkloadResult];

/** Finds the rows of the matrix that a finding or a change is about. */
export class WorkloadRows {
  readonly #inUnit: ReadonlyMap<string, readonly Row[]>;
  readonly #anywhere: ReadonlyMap<string, readonly Row[]>;

  constructor(workloads: readonly WorkloadResult[]) {
    this.#inUnit = groupBy(workloads.entries(), ([, each]) =>
      idOf(each, each.unit, each.repository),
    );
    this.#anywhere = groupBy(workloads.entries(), ([, each]) => idOf(each, '', each.repository));
  }

  in(units: readonly string[], workload: ObjectReference, repository?: string): readonly Row[] {
    return unique(units).flatMap(
      (unit) => this.#inUnit.get(idOf(workload, unit, repository)) ?? [],
    );
  }

  /** A workload that alternative set-ups share has its row under only one of them. */
  nearest(
    units: readonly string[],
    workload: ObjectReference,
    repository?: string,
  ): readonly Row[] {
    const rows = this.in(units, workload, repository);
    return rows.length > 0 ? rows : (this.#anywhere.get(idOf(workload, '', repository)) ?? []);
  }
}

export function idOf(
  { kind, namespace, name }: ObjectReference,
  unit: string,
  repository?: string,
): string {
  return `${repository === undefined ? '' : `${repository}:`}${unit}:${kind}/${namespace}/${name}`;
}

/** Returns the environment of a unit that nothing deploys, if its place names one, as `overlays/prod` does. */
export function environmentNamedBy(unit: string): string | undefined {
  return suggestedBy(unit) === undefined ? undefined : environmentOf({ name: unit });
}
