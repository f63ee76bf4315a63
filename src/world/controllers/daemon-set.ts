import { groupBy } from '../../base/collections.ts';
import type { Node } from '../../kube/nodes/node.ts';
import { isFinished } from '../../kube/pods/pod-status.ts';
import { lastingObstacle } from '../../kube/scheduling/node-filters.ts';
import { rolloutLimits } from '../../kube/workloads/strategy.ts';
import { type Controller, isActive, type Pod } from '../pod.ts';
import type { ControllerRecord } from '../scene/scene.ts';
import type { World } from '../world.ts';
import type { Update, UpdateProgress } from './update.ts';

/** One node, with the DaemonSet's old and updated pod on it. */
interface Slot {
  readonly name: string;
  /** False for a node that was tainted after it got its pod. That pod stays until a rollout. */
  readonly isWanted: boolean;
  readonly old: Pod | undefined;
  readonly current: Pod | undefined;
}

/** Gives each new node a pod, and rolls as pkg/controller/daemon/update.go does. */
export class DaemonSet implements Controller, UpdateProgress {
  readonly pods = new Set<Pod>();
  refusal: string | undefined;
  #update: Update | undefined;
  readonly #updated = new WeakSet<Pod>();
  /** Nodes that may be missing their pod. Only these are checked, as there can be thousands. */
  readonly #lacking = new Set<string>();

  constructor(
    private readonly world: World,
    readonly record: ControllerRecord,
  ) {
    const add = (node: Node) => {
      if (!this.#wants(node)) return;
      this.#lacking.add(node.name);
      world.wake(this);
    };
    if (record.isAssumed) for (const { node } of world.occupancy.hosts.values()) add(node);
    else if (reportsMissingPods(record)) world.clock.after(0, () => this.#findLacking());
    world.nodes.onAdded(add);
  }

  get progress() {
    const updated = [...this.pods].filter(
      (pod) => this.#updated.has(pod) && pod.isAvailable && !pod.isTerminating,
    );
    return { wanted: this.#nodes().length, updated: updated.length };
  }

  rollOut(update: Update): void {
    this.#update = update;
    this.#findLacking();
  }

  /** Arranges for a new pod on a node whose pod has failed or is gone. */
  replaceOn(node: Node): void {
    const hasAnother = () =>
      [...this.pods].some((pod) => pod.pinnedTo === node.name && !isFinished(pod));
    if (this.#wants(node) && !hasAnother()) this.#lacking.add(node.name);
  }

  noteGone({ pinnedTo = '' }: Pod): void {
    const host = this.world.occupancy.hosts.get(pinnedTo);
    if (host) this.replaceOn(host.node);
  }

  reconcile(): void {
    for (const name of this.#lacking)
      if (!this.world.occupancy.hosts.has(name) || this.#createOn(name)) this.#lacking.delete(name);
    const strategy = this.#update?.strategy;
    if (strategy?.type !== 'RollingUpdate') return;
    const slots = this.#slots();
    const wanted = slots.filter(({ isWanted }) => isWanted).length;
    const { surge, unavailable } = rolloutLimits(strategy, wanted);
    if (surge > 0) this.#startNewFirst(slots, surge, wanted);
    else this.#stopOldFirst(slots, unavailable);
  }

  #findLacking(): void {
    const served = new Set([...this.pods].flatMap((pod) => (isFinished(pod) ? [] : pod.pinnedTo)));
    for (const { name } of this.#nodes()) if (!served.has(name)) this.#lacking.add(name);
    this.world.wake(this);
  }

  #stopOldFirst(slots: readonly Slot[], unavailable: number): void {
    let allowance =
      unavailable - slots.filter(({ old, current }) => !(old ?? current)?.isAvailable).length;
    for (const { old } of slots)
      if (old && (!old.isAvailable || allowance-- > 0)) this.world.stop(old);
  }

  #startNewFirst(slots: readonly Slot[], surge: number, wanted: number): void {
    let allowance =
      surge - slots.filter(({ old, current }) => old && current && !current.isAvailable).length;
    let spare = slots.filter(({ old, current }) => (old ?? current)?.isAvailable).length - wanted;
    for (const { name, isWanted, old, current } of slots) {
      if (!old) continue;
      if (current) {
        if (current.isAvailable) this.world.stop(old);
      } else if (!isWanted) {
        if (old.isAvailable && spare-- > 0) this.world.stop(old);
      } else if (!old.isAvailable || allowance-- > 0) {
        // An old pod that is not ready goes as soon as the new one exists, even if that is Pending.
        if (this.#createOn(name) && !old.isReady) this.world.stop(old);
      }
    }
  }

  #slots(): Slot[] {
    const byNode = groupBy(this.pods, ({ pinnedTo }) => pinnedTo);
    return this.world.choices.order(this.world.occupancy.hosts.values()).flatMap(({ node }) => {
      const isWanted = this.#wants(node);
      const pods = byNode.get(node.name) ?? [];
      if (!isWanted && pods.length === 0) return [];
      const active = pods.filter(isActive);
      return {
        name: node.name,
        isWanted,
        old: active.find((pod) => !this.#updated.has(pod)),
        current: active.find((pod) => this.#updated.has(pod)),
      };
    });
  }

  #nodes(): Node[] {
    return [...this.world.occupancy.hosts.values()]
      .map(({ node }) => node)
      .filter((node) => this.#wants(node));
  }

  #wants(node: Node): boolean {
    return lastingObstacle((this.#update ?? this.record).template, node) === undefined;
  }

  #createOn(node: string): Pod | undefined {
    const update = this.#update;
    const name = `${this.record.name}-${update ? 'new-' : ''}${node}`;
    const pod = this.world.create(this, {
      name,
      requirements: (update ?? this.record).template,
      pinnedTo: node,
      isStuck: update?.isBroken,
    });
    if (pod && update) this.#updated.add(pod);
    return pod;
  }
}

/**
 * Whether the status says that pods are missing, as when a quota has refused some. Otherwise the
 * input may simply not include them.
 */
function reportsMissingPods({ subject }: ControllerRecord): boolean {
  const count = (key: string) => subject.workload?.object.field.get('status', key).count(0) ?? 0;
  return count('currentNumberScheduled') < count('desiredNumberScheduled');
}
