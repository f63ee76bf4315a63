import { getOrCreate, sum } from '../base/collections.ts';
import {
  type Budget,
  budgetStatus,
  type BudgetStatus,
  needsScale,
} from '../kube/disruption/budget.ts';
import type { BudgetState } from '../kube/disruption/eviction.ts';
import { selects } from '../kube/objects/selector.ts';
import { Leaders } from './leaders.ts';
import type { Pod } from './pod.ts';
import type { Scene } from './scene/scene.ts';

export interface TrackedBudget extends BudgetState {
  readonly pods: ReadonlySet<Pod>;
  /** The pod that makes the budget fail because its owner has no replica count, if any. */
  readonly culprit: Pod | undefined;
}

/** The disruption controller. It works a budget out when the eviction API asks. */
export class Budgets {
  readonly leaders: Leaders;
  readonly #pods = new Map<Budget, Set<Pod>>();
  readonly #lastWritten = new Map<Budget, Pick<BudgetState, 'status' | 'isObserved'>>();

  constructor(private readonly scene: Scene) {
    this.leaders = new Leaders(scene.pods);
  }

  add(pod: Pod): void {
    this.leaders.add(pod);
    for (const budget of this.#selecting(pod))
      getOrCreate(this.#pods, budget, () => new Set()).add(pod);
  }

  remove(pod: Pod): void {
    for (const budget of this.#selecting(pod)) this.#pods.get(budget)?.delete(pod);
  }

  /** Makes a pod the leader of its workload, which changes the budgets that select it and the old one. */
  moveLead(to: Pod): void {
    const pods = this.leaders.podsOf(to.subject);
    for (const pod of pods) this.remove(pod);
    this.leaders.appoint(to);
    for (const pod of pods) this.add(pod);
  }

  /** Returns the state of each budget that selects a pod, except those whose limit is unknown. */
  statesFor(pod: Pod): TrackedBudget[] {
    return this.#selecting(pod)
      .map((budget) => this.#stateOf(budget))
      .filter((state) => state !== undefined);
  }

  #selecting(pod: Pod): readonly Budget[] {
    const { workload } = pod.subject;
    const labels = this.leaders.labelsOf(pod);
    if (!labels || !workload) return this.scene.budgetsOf.get(pod.requirements.labels) ?? [];
    return this.scene.inventory
      .budgetsOf(workload)
      .filter(({ selector }) => selects(selector, labels));
  }

  #stateOf(budget: Budget): TrackedBudget | undefined {
    const { limit } = budget;
    const pods = this.#pods.get(budget);
    if (!limit || !pods) return undefined;
    const sizes = new Map<object, number>();
    let lastScale: object | undefined;
    let healthy = 0;
    let culprit: Pod | undefined;
    for (const pod of pods) {
      const scale = pod.owner?.record.scale;
      if (pod.isReady && !pod.isTerminating) healthy++;
      if (scale && scale !== lastScale) sizes.set(scale.owner, scale.replicas);
      else if (!scale && (pod.owner || pod.isStatic)) culprit ??= pod;
      lastScale = scale;
    }
    const failure = needsScale(limit) ? whyScaleIsUnknown(budget, pods, culprit) : undefined;
    if (failure) {
      const { isObserved, status: last } = this.#lastWritten.get(budget) ?? writtenIn(budget);
      const status = { ...last, disruptionsAllowed: 0 };
      return { budget, pods, culprit, failure, isObserved, status };
    }
    const status = budgetStatus(limit, {
      total: pods.size,
      healthy,
      scale: sum([...sizes.values()]),
    });
    const state = {
      budget,
      pods,
      culprit: undefined,
      failure: undefined,
      isObserved: true,
      status,
    };
    this.#lastWritten.set(budget, state);
    return state;
  }
}

function whyScaleIsUnknown(
  budget: Budget,
  pods: ReadonlySet<Pod>,
  culprit: Pod | undefined,
): string | undefined {
  return culprit
    ? `a ${culprit.owner?.record.kind ?? 'static pod'} has no replica count`
    : reportedFailure(budget, pods);
}

/** Only the cluster knows whether a custom resource has a scale, and it says so in the budget's status. */
function reportedFailure({ object }: Budget, pods: ReadonlySet<Pod>): string | undefined {
  if (object.field.valueAt('status', 'conditions') === undefined) return undefined;
  const condition = object.field
    .get('status', 'conditions')
    .items()
    .find((each) => each.get('reason').value === 'SyncFailed');
  const hasCustomOwner =
    condition &&
    [...pods].some(({ owner }) => owner && !/^(Replica|Stateful)/.test(owner.record.kind));
  return hasCustomOwner ? (condition.get('message').text() ?? 'its controller fails') : undefined;
}

function writtenIn({ object: { field } }: Budget): { status: BudgetStatus; isObserved: boolean } {
  const written = (key: string) => field.get('status', key).count(0) ?? 0;
  return {
    status: {
      expectedPods: written('expectedPods'),
      desiredHealthy: written('desiredHealthy'),
      currentHealthy: written('currentHealthy'),
      disruptionsAllowed: 0,
    },
    isObserved:
      written('observedGeneration') >= (field.get('metadata', 'generation').count(1) ?? 1),
  };
}
