import { getOrCreate } from '../base/collections.ts';
import { Evidence } from '../check/evidence/evidence.ts';
import type { Lack } from '../check/evidence/lack.ts';
import type { InspectedContainer, InspectedUnit } from '../inventory/containers.ts';
import { NEWEST_KNOWN_VERSION } from '../kube/versions/version.ts';
import { deliveryIn, subjectOf } from '../rules/containers.ts';
import { applicationsIn, isDeafAsFirstProcess } from '../rules/deploy/applications.ts';
import type { Need } from '../rules/needs.ts';
import { nameOf } from '../rules/wording.ts';

const lacksByUnit = new WeakMap<InspectedUnit, (name: string) => readonly Lack[]>();

/** Returns something that a rule reads of a workload, and that was there to read only before a fix. */
export function newLackOf(
  workloadName: string,
  needs: readonly Need[],
  before: InspectedUnit,
  after: InspectedUnit,
): Lack | undefined {
  const lacksIn = (unit: InspectedUnit) =>
    getOrCreate(lacksByUnit, unit, () => lackFinderOf(unit))(workloadName);
  const isNew = (need: Need) =>
    needs.includes(need) && !lacksIn(before).some((lack) => lack.needs.includes(need));
  return lacksIn(after).find((lack) => lack.needs.some(isNew));
}

function lackFinderOf(unit: InspectedUnit): (name: string) => readonly Lack[] {
  // No fix changes the target version, so any will do for a comparison.
  const evidence = new Evidence(unit, NEWEST_KNOWN_VERSION);
  const byName = new Map(unit.inventory.workloads.map((each) => [nameOf(each), each]));
  return (name) => {
    const workload = byName.get(name);
    return workload ? evidence.lacksOf(workload) : [];
  };
}

/** Says which container can no longer be followed, or no longer stops, as the end of "With the fix, ". */
export function lostContainerIn(before: InspectedUnit, after: InspectedUnit): string | undefined {
  const earlier = new Map(before.images.all.map((each) => [subjectOf(each), each]));
  for (const inspected of after.images.all) {
    const was = earlier.get(subjectOf(inspected));
    if (!was) continue;
    const unseen = inspected.unseen[0];
    const isLost =
      (unseen !== undefined && was.unseen.length === 0) ||
      (hasUnknownDelivery(inspected) && !hasUnknownDelivery(was));
    if (isLost)
      return `it would not be known how ${subjectOf(inspected)} stops${unseen ? `: ${unseen.reason}` : ''}.`;
  }
  const wasDeaf = new Set(deafIn(before));
  const deaf = deafIn(after).find((subject) => !wasDeaf.has(subject));
  return deaf && `PID 1 of ${deaf} would have no handler, and so would ignore the stop signal.`;
}

function hasUnknownDelivery(inspected: InspectedContainer): boolean {
  return inspected.programs.some(
    ({ chain }) =>
      chain && !chain.isIncidental && deliveryIn(inspected, chain).outcome === 'unknown',
  );
}

function deafIn({ images }: InspectedUnit): string[] {
  return [...applicationsIn(images)]
    .filter(isDeafAsFirstProcess)
    .map(({ inspected }) => subjectOf(inspected));
}
