import { compareRanks } from '../../base/collections.ts';
import { annotationOf } from '../../kube/objects/object.ts';
import { type Controller, isActive, type Pod } from '../pod.ts';
import type { ControllerRecord } from '../scene/scene.ts';
import type { World } from '../world.ts';

/** Keeps a number of identical pods running. */
export class ReplicaSet implements Controller {
  readonly pods = new Set<Pod>();
  refusal: string | undefined;
  replicas: number;
  #made = 0;

  /** @param isBroken Whether new pods never get ready. Default: the subject's `isFailing`. */
  constructor(
    private readonly world: World,
    readonly record: ControllerRecord,
    private readonly isBroken?: boolean,
  ) {
    this.replicas = record.replicas;
  }

  get available(): number {
    return this.#active().filter(({ isAvailable }) => isAvailable).length;
  }

  reconcile(): void {
    const { name, template } = this.record;
    let active = 0;
    for (const pod of this.pods) if (isActive(pod)) active++;
    this.refusal = active < this.replicas ? this.refusal : undefined;
    for (let count = active; count < this.replicas; count++) {
      const pod = {
        name: `${name}-${this.#made + 1}`,
        requirements: template,
        isStuck: this.isBroken,
      };
      if (!this.world.create(this, pod)) break;
      this.#made++;
    }
    if (active <= this.replicas) return;
    for (const pod of this.#inDeletionOrder(this.#active()).slice(0, active - this.replicas))
      this.world.stop(pod);
  }

  #active(): Pod[] {
    const active: Pod[] = [];
    for (const pod of this.pods) if (isActive(pod)) active.push(pod);
    return active;
  }

  /** Sorts as Kubernetes' ActivePodsWithRanks does, except for its ties by time and UID. */
  #inDeletionOrder(pods: readonly Pod[]): Pod[] {
    const related = (pod: Pod) =>
      [...(this.world.hostOf(pod)?.residents ?? [])].filter(
        (other) => other.subject === pod.subject && isActive(other),
      ).length;
    const cost = ({ requirements }: Pod) =>
      Number(
        annotationOf(requirements.pod.field, 'controller.kubernetes.io/pod-deletion-cost').value,
      ) || 0;
    const ranked = this.world.choices.order(pods).map((pod) => ({
      pod,
      ranks: [
        Number(pod.node !== undefined),
        Number(pod.phase === 'Running'),
        Number(pod.isReady),
        cost(pod),
        -related(pod),
      ],
    }));
    return ranked.toSorted((a, b) => compareRanks(a.ranks, b.ranks)).map(({ pod }) => pod);
  }
}
