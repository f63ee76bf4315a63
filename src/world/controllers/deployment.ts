import { isFinished } from '../../kube/pods/pod-status.ts';
import { nextSizes } from '../../kube/workloads/rolling-update.ts';
import { rolloutLimits } from '../../kube/workloads/strategy.ts';
import type { Controller, Pod } from '../pod.ts';
import type { ControllerRecord } from '../scene/scene.ts';
import type { World } from '../world.ts';
import { ReplicaSet } from './replica-set.ts';
import type { Update, UpdateProgress } from './update.ts';

/** A Deployment in the middle of a rollout. Outside one, its ReplicaSets need no help. */
export class Deployment implements Controller, UpdateProgress {
  readonly pods = new Set<Pod>();
  readonly #current: ReplicaSet;

  constructor(
    world: World,
    readonly record: ControllerRecord,
    private readonly old: readonly ReplicaSet[],
    private readonly update: Update,
  ) {
    const set = {
      ...record,
      name: `${record.subject.name}-new`,
      template: update.template,
      replicas: 0,
    };
    this.#current = new ReplicaSet(world, set, update.isBroken);
    world.addController(this.#current);
  }

  get progress() {
    return { wanted: this.record.replicas, updated: this.#current.available };
  }

  reconcile(): void {
    const sets = [this.#current, ...this.old];
    for (let isMoving = true; isMoving;) {
      for (const set of sets) set.reconcile();
      const sizes = this.#nextSizes();
      isMoving = sets.some((set, at) => set.replicas !== sizes[at]);
      for (const [at, set] of sets.entries()) set.replicas = sizes[at] ?? 0;
    }
  }

  /** Returns the next size of the new ReplicaSet, followed by those of the old ones. */
  #nextSizes(): number[] {
    const { strategy } = this.update;
    const { replicas } = this.record;
    if (strategy.type === 'RollingUpdate') {
      const { current, old } = nextSizes(
        replicas,
        rolloutLimits(strategy, replicas),
        this.#current,
        this.old,
      );
      return [current, ...old];
    }
    const areOldGone = this.old.every(({ pods }) => [...pods].every(isFinished));
    return [areOldGone ? replicas : 0, ...this.old.map(() => 0)];
  }
}
