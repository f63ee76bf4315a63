import type { CheckPage, FindingEntry, Occurrence, WorkloadEntry } from '../../check-page.ts';
import type { View } from './view.ts';

/** Returns a finding as it reads for an owner, a namespace and an environment, if it concerns them. */
export function findingInView(
  finding: FindingEntry,
  view: View,
  page: CheckPage,
): FindingEntry | undefined {
  const { owner, namespace, environment, repository } = view;
  if (!allows(repository, finding.repository)) return undefined;
  if ((owner ?? namespace ?? environment) === undefined) return finding;
  return narrowed(
    finding,
    (each) =>
      (owner === undefined || each.owners.includes(owner)) &&
      (namespace === undefined || each.namespaces.includes(namespace)) &&
      (environment === undefined || each.environments.includes(environment)),
    (position) => isInView(page.workloads[position], view),
  );
}

/** Returns a finding as it reads for the workload at a position, if it concerns that. */
export function findingOfWorkload(
  finding: FindingEntry,
  position: number,
): FindingEntry | undefined {
  return narrowed(
    finding,
    ({ workloads }) => workloads.includes(position),
    () => true,
  );
}

export function isInView(workload: Partial<WorkloadEntry> | undefined, view: View): boolean {
  return (
    allows(view.owner, workload?.owner) &&
    allows(view.namespace, workload?.namespace) &&
    allows(view.environment, workload?.environment) &&
    allows(view.repository, workload?.repository)
  );
}

export function allows(wanted: string | undefined, value: string | undefined): boolean {
  return wanted === undefined || wanted === value;
}

function narrowed(
  finding: FindingEntry,
  isWanted: (occurrence: Occurrence) => boolean,
  isShown: (position: number) => boolean,
): FindingEntry | undefined {
  const kept = (finding.occurrences ?? [finding]).filter(isWanted);
  const [first] = kept;
  if (!first) return undefined;
  const all = <Item>(pick: (occurrence: Occurrence) => readonly Item[]) => [
    ...new Set(kept.flatMap(pick)),
  ];
  const affected = all(({ workloads }) => workloads);
  return {
    ...finding,
    ...first,
    owners: all(({ owners }) => owners),
    units: all(({ units }) => units),
    environments: all(({ environments }) => environments),
    workloads: affected.filter(isShown),
    elsewhere: new Set(finding.workloads).size - affected.filter(isShown).length,
  };
}
