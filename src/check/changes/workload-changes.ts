import { count } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { environmentOf } from '../../sources/environment-name.ts';
import { referenceTo } from '../findings.ts';
import { CHANGE_TYPES, type WorkloadChange } from '../result.ts';
import { deployedWorkloads } from '../workload-results.ts';
import type { Counterparts } from './counterparts.ts';
import { type Effect, effectsOnPods } from './pod-changes.ts';

interface WorkloadInUnit {
  readonly workload: Workload;
  readonly inventory: Inventory;
}

/** Says what applying today's version does to each workload, with the gravest effects first. */
export function changesOf(
  current: readonly Inventory[],
  earlier: readonly Inventory[],
  counterparts: Counterparts,
): WorkloadChange[] {
  const byPlace = new Map(
    workloadsIn(earlier).map((each) => [
      counterparts.placeBefore(each.inventory, each.workload.object),
      each,
    ]),
  );
  const gone = new Set(counterparts.gone.map(({ place }) => place));
  const changes = workloadsIn(current).flatMap((now) => {
    const { inventory, workload } = now;
    const before = byPlace.get(counterparts.formerPlaceOf(inventory, workload.object));
    if (!before)
      return counterparts.isUncompared(inventory, workload.object)
        ? []
        : changeTo(now, { type: 'appears', message: 'appears' });
    return [
      ...scalingEffectsOf(now, before),
      ...budgetAndAutoscalerEffectsOf(now, before, counterparts),
      ...effectsOnPods(workload, before.workload, inventory, counterparts),
    ].map((effect) => changeTo(now, effect));
  });
  for (const [place, before] of byPlace)
    if (gone.has(place)) changes.push(changeTo(before, { type: 'goes', message: 'goes' }));
  // A workload that alternative set-ups share is met once in each.
  const distinct = new Map(changes.map((change) => [JSON.stringify(change), change]));
  return [...distinct.values()].toSorted(
    (a, b) => CHANGE_TYPES.indexOf(a.type) - CHANGE_TYPES.indexOf(b.type),
  );
}

function workloadsIn(inventories: readonly Inventory[]): WorkloadInUnit[] {
  return inventories.flatMap((inventory) =>
    deployedWorkloads(inventory).map((workload) => ({ workload, inventory })),
  );
}

function changeTo(
  { workload: { object }, inventory }: WorkloadInUnit,
  effect: Effect,
): WorkloadChange {
  const unit = inventory.unitOf(object);
  return { ...effect, ...referenceTo(object), unit: unit.name, environment: environmentOf(unit) };
}

function scalingEffectsOf(now: WorkloadInUnit, before: WorkloadInUnit): Effect[] {
  if (!now.workload.isScalable) return [];
  const [to, from] = [now, before].map(({ inventory, workload }) => {
    const { floor, ceiling } = inventory.scaleOf(workload);
    if (floor === undefined || ceiling === undefined) return undefined;
    return floor === ceiling ? count(floor, 'replica') : `between ${floor} and ${ceiling} replicas`;
  });
  return to === undefined || from === undefined || to === from
    ? []
    : [{ type: 'scales', message: `goes from ${from} to ${to}` }];
}

/** A budget or an autoscaler that only seems lost, because its file cannot be read, is not reported. */
function budgetAndAutoscalerEffectsOf(
  now: WorkloadInUnit,
  before: WorkloadInUnit,
  counterparts: Counterparts,
): Effect[] {
  return (['budget', 'autoscaler'] as const).flatMap((guard): Effect | [] => {
    const guardOf = ({ inventory, workload }: WorkloadInUnit) =>
      (guard === 'budget' ? inventory.budgetsOf(workload) : inventory.autoscalersOf(workload))[0]
        ?.object;
    const [has, had] = [guardOf(now), guardOf(before)];
    if (has && !had && !counterparts.isUncompared(now.inventory, has))
      return {
        type: `gains-${guard}`,
        message: `gains ${guard === 'budget' ? 'a' : 'an'} ${guard}`,
      };
    if (has || !had || counterparts.mayRemain(before.inventory, had)) return [];
    return { type: `loses-${guard}`, message: `loses its ${guard}` };
  });
}
