import { groupBy } from '../../base/collections.ts';
import { Inventory } from '../../inventory/inventory.ts';
import { identityOf, type KubeObject } from '../../kube/objects/object.ts';
import { dataOf, settingsReadBy } from '../../kube/pods/settings.ts';
import type { Side } from './side.ts';

/** A namespace of an environment. */
export interface Neighbourhood {
  readonly environment: string;
  readonly namespace: string;
}

/** Kinds that act on the pods of any release, whatever they select. */
const ACTS_ON_ALL = new Set(['ResourceQuota', 'LimitRange', 'PersistentVolumeClaim']);

/** Lists objects, each with what in it can bear on another release. */
type Describer = (inventory: Inventory) => Iterable<readonly [KubeObject, unknown]>;

/** Returns where the change alters a label, a selector or the like that may reach into another release. */
export function whereLinksDiffer(current: Side, earlier: Side): Neighbourhood[] {
  return whereDiffers(current, earlier, linksIn);
}

/** Returns where the change scales a workload whose budget, if it has one, is in another release. */
export function whereScaleDiffers(current: Side, earlier: Side): Neighbourhood[] {
  return whereDiffers(current, earlier, (inventory) =>
    inventory.workloads
      .filter((workload) => inventory.budgetsOf(workload).length === 0)
      .map((workload) => [workload.object, inventory.scaleOf(workload).floor] as const),
  );
}

function* linksIn(inventory: Inventory): Iterable<readonly [KubeObject, unknown]> {
  const { workloads, services, budgets, autoscalers, objects } = inventory;
  for (const { object, pod } of workloads) yield [object, [...pod.labels].map(String).toSorted()];
  for (const { object } of [...services, ...budgets, ...autoscalers]) {
    const spec = object.field.get('spec');
    // One that finds nothing in its own release must be meant for another, so all of it counts.
    const isOwn = inventory.workloadsOf(object).length > 0;
    yield [object, isOwn ? [spec.valueAt('selector'), spec.valueAt('scaleTargetRef')] : spec.value];
  }
  const read = groupBy(
    workloads.flatMap(({ pod }) => settingsReadBy(pod)),
    ({ kind, name }) => `${kind} ${name}`,
  );
  for (const object of objects) {
    if (ACTS_ON_ALL.has(object.kind)) yield [object, object.field.valueAt('spec')];
    const data = dataOf(object);
    if (data && !read.has(`${object.kind} ${object.name}`)) yield [object, [...data]];
  }
}

function whereDiffers(current: Side, earlier: Side, describe: Describer): Neighbourhood[] {
  const [now, before] = [factsOf(current, describe), factsOf(earlier, describe)];
  const differing = new Map<string, Neighbourhood>();
  for (const [fact, where] of [...now, ...before])
    if (!now.has(fact) || !before.has(fact)) differing.set(JSON.stringify(where), where);
  return [...differing.values()];
}

function factsOf({ loaded }: Side, describe: Describer): Map<string, Neighbourhood> {
  const facts = new Map<string, Neighbourhood>();
  for (const unit of loaded.units) {
    const { environment, standsAlone } = unit;
    if (environment === undefined || standsAlone) continue;
    for (const [object, fact] of describe(new Inventory(unit))) {
      const where = { environment, namespace: object.namespace };
      facts.set(JSON.stringify([environment, identityOf(object), fact]), where);
    }
  }
  return facts;
}
