import { append, groupBy, unique } from '../../base/collections.ts';
import { isPlaceholder, mayEqual } from '../../base/placeholder.ts';
import { mayTarget } from '../../inventory/autoscalers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { type KubeObject, typeOf } from '../../kube/objects/object.ts';
import type { Selector } from '../../kube/objects/selector.ts';
import { claimsOf } from '../../kube/pods/pod.ts';
import type { Autoscaler } from '../../kube/workloads/autoscaler.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Need } from '../../rules/needs.ts';
import { frontsInDoubt } from './fronts.ts';
import { ordersInDoubt } from './install-order.ts';
import type { Lack } from './lack.ts';
import { type Placeholder, placeholdersIn } from './placeholder-fields.ts';
import { rolesInDoubt } from './roles.ts';

/** The need that the objects of each type meet, for those that concern workloads without selecting them. */
const NEEDS_BY_TYPE = new Map<string, Need>([
  ['PersistentVolumeClaim', 'persistentvolumeclaims'],
  ['PersistentVolume', 'persistentvolumeclaims'],
  ['ResourceQuota', 'resourcequotas'],
  ['LimitRange', 'resourcequotas'],
  ['MutatingWebhookConfiguration', 'webhooks'],
  ['ValidatingWebhookConfiguration', 'webhooks'],
]);

/** Finds the placeholders of a unit, and the workloads whose verdicts each could change. */
export function lacksByPlaceholders(inventory: Inventory): Map<Workload, Lack[]> {
  const doubts = new PlaceholderReach(inventory);
  const lacks = [...doubts.byWorkload].map(([workload, found]): [Workload, Lack[]] => [
    workload,
    [...groupBy(found, ({ text }) => text)].map(([detail, alike]) => ({
      needs: unique(alike.flatMap(({ needs }) => needs)),
      reason: 'Placeholders stand for values that the rules read',
      detail,
      remedy: 'Fill them in, and pipe the result to `seatrial check -`',
    })),
  ]);
  return new Map(lacks);
}

/** Follows each placeholder, through selectors, targets and quotas, to the workloads that it concerns. */
class PlaceholderReach {
  readonly byWorkload = new Map<Workload, Pick<Placeholder, 'text' | 'needs'>[]>();
  readonly #found = new Map<KubeObject, readonly Placeholder[]>();

  constructor(private readonly inventory: Inventory) {
    const { workloads, services, budgets, autoscalers } = inventory;
    for (const { object } of workloads) this.#scan(object);
    for (const { object } of services) this.#scan(object, 'services');
    for (const { object } of budgets) this.#scan(object, 'poddisruptionbudgets');
    for (const { object } of autoscalers) this.#scan(object, 'horizontalpodautoscalers');
    for (const [type, need] of NEEDS_BY_TYPE)
      for (const object of inventory.ofType(type)) this.#scan(object, need);
    for (const [workload, text] of frontsInDoubt(inventory))
      this.#add([workload], [{ text, needs: ['fronts'] }]);
    for (const [workload, text] of ordersInDoubt(inventory))
      this.#add([workload], [{ text, needs: ['install-order'] }]);
    for (const [workload, text] of rolesInDoubt(inventory))
      this.#add([workload], [{ text, needs: ['roles'] }]);
    if (this.#found.size === 0) return;

    const namespaces = unique(workloads.map(({ pod }) => pod.namespace));
    for (const each of workloads) this.#followSelector(each, 'selector', namespaces);
    for (const each of services) this.#followSelector(each, 'services', namespaces);
    for (const each of budgets) this.#followSelector(each, 'poddisruptionbudgets', namespaces);
    for (const each of autoscalers) this.#followTarget(each);
    for (const [object, placeholders] of this.#found)
      this.#add(this.#concernedBy(object), placeholders);
    for (const quota of inventory.ofType('ResourceQuota')) this.#followQuota(quota);
  }

  #scan(object: KubeObject, need?: Need): void {
    const placeholders = placeholdersIn(object, need);
    if (placeholders.length > 0) this.#found.set(object, placeholders);
  }

  #concernedBy(object: KubeObject): readonly Workload[] {
    const { inventory } = this;
    const need = NEEDS_BY_TYPE.get(typeOf(object));
    if (!need) return inventory.workloadsOf(object);
    const isNear = ({ pod }: Workload) =>
      object.namespace === '' || mayEqual(object.namespace, pod.namespace);
    const mounts = ({ pod }: Workload) =>
      claimsOf(pod).some(
        (claim) => object.namespace === '' || mayEqual(claim.text() ?? '', object.name),
      );
    return inventory.workloads.filter(
      (each) => isNear(each) && (need !== 'persistentvolumeclaims' || mounts(each)),
    );
  }

  /** A pod that may be selected also changes what the selector means for those that surely are. */
  #followSelector(
    { object, selector }: { object: KubeObject; selector: Selector | undefined },
    need: Need,
    namespaces: readonly string[],
  ): void {
    const { inventory } = this;
    const sure = inventory.select(selector, object.namespace);
    const uncertain = namespaces
      .filter((namespace) => mayEqual(namespace, object.namespace))
      .flatMap((namespace) => inventory.selectPossible(selector, namespace))
      .filter((each) => !sure.includes(each));
    if (uncertain.length === 0) return;
    const links = [object, ...uncertain.map((each) => each.object)].flatMap((each) =>
      this.#linksIn(each, need),
    );
    this.#add(unique([...sure, ...uncertain, ...inventory.workloadsOf(object)]), links);
  }

  #followTarget(autoscaler: Autoscaler): void {
    const { inventory } = this;
    if (inventory.workloadsOf(autoscaler.object).length > 0) return;
    const isOpen = this.#found.has(autoscaler.object);
    for (const workload of inventory.workloads) {
      const { object } = workload;
      const isCandidate =
        isOpen || isPlaceholder(object.name)
          ? mayEqual(object.namespace, autoscaler.object.namespace)
          : mayTarget(autoscaler, workload);
      if (!isCandidate) continue;
      const doubts = [
        ...(this.#found.get(autoscaler.object) ?? []),
        ...this.#linksIn(object, 'names'),
      ];
      const needs: Need[] = mayTarget(autoscaler, workload)
        ? ['horizontalpodautoscalers', 'replicas']
        : ['horizontalpodautoscalers'];
      this.#add(
        [workload],
        doubts.map(({ text }) => ({ text, needs })),
      );
    }
  }

  /** A quota may be for another namespace than it seems, and each workload under it takes room from the others. */
  #followQuota(quota: KubeObject): void {
    const under = this.#concernedBy(quota);
    const sizes = under
      .flatMap(({ object }) => this.#found.get(object) ?? [])
      .filter(({ needs }) => needs.includes('replicas') || needs.includes('resources'))
      .slice(0, 1)
      .map(({ text }) => ({ text, needs: ['resourcequotas'] as const }));
    this.#add(under, sizes);
    for (const workload of under.filter(({ pod }) => pod.namespace !== quota.namespace))
      this.#add(
        [workload],
        [quota, workload.object].flatMap((each) => this.#linksIn(each, 'resourcequotas')),
      );
  }

  #linksIn(object: KubeObject, need: Need): Pick<Placeholder, 'text' | 'needs'>[] {
    return (this.#found.get(object) ?? [])
      .filter(({ isLink }) => isLink)
      .map(({ text }) => ({ text, needs: [need] }));
  }

  #add(
    workloads: readonly Workload[],
    placeholders: readonly Pick<Placeholder, 'text' | 'needs'>[],
  ): void {
    const distinct = [
      ...new Map(placeholders.map((each) => [`${each.text} ${each.needs.join()}`, each])).values(),
    ];
    for (const workload of workloads)
      for (const each of distinct) append(this.byWorkload, workload, each);
  }
}
