import type { Node } from '../../kube/node.ts';
import { rolloutLimits } from '../../kube/rollout.ts';
import { lastingObstacle } from '../../kube/scheduling/node-filters.ts';
import { groupBy } from '../../source/collections.ts';
import type { ControllerRecord } from '../scene/scene.ts';
import { type Controller, isActive, type Pod } from '../world/pod.ts';
import type { World } from '../world/world.ts';
import type { Rollout, Update } from './update.ts';

/** Gives each new node a pod, and rolls as pkg/controller/daemon/update.go does. */
export class DaemonSet implements Controller, Rollout {
  readonly pods = new Set<Pod>();
  refusal: string | undefined;
  #update: Update | undefined;
  readonly #updated = new WeakSet<Pod>();
  /** Nodes that should have a pod and may not. Only these are looked at, since there can be thousands. */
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
    this.world.wake(this);
  }

  /** Its pod there has failed. */
  replaceOn(node: Node): void {
    if (this.#wants(node)) this.#lacking.add(node.name);
  }

  reconcile(): void {
    for (const name of this.#lacking) if (this.#createOn(name)) this.#lacking.delete(name);
    const strategy = this.#update?.strategy;
    if (strategy?.type !== 'RollingUpdate') return;

    const byNode = groupBy(this.pods, ({ pinnedTo }) => pinnedTo);
    const slots = this.world.choices.order(this.#nodes()).map(({ name }) => {
      const all = byNode.get(name) ?? [];
      const active = all.filter(isActive);
      return {
        name,
        all,
        old: active.find((pod) => !this.#updated.has(pod)),
        current: active.find((pod) => this.#updated.has(pod)),
      };
    });
    const { surge, unavailable } = rolloutLimits(strategy, slots.length);
    const stop = (pod: Pod) => this.world.delete(pod, 'deleted', `${pod.name} is told to stop`);
    let allowance =
      surge > 0
        ? surge - slots.filter(({ old, current }) => old && current && !current.isAvailable).length
        : unavailable - slots.filter(({ old, current }) => !(old ?? current)?.isAvailable).length;
    for (const { name, all, old, current } of slots) {
      if (all.every((pod) => pod.phase === 'Failed')) this.#createOn(name);
      else if (old && current?.isAvailable) stop(old);
      else if (!old || current || (old.isAvailable && allowance-- <= 0)) continue;
      else if (surge > 0) this.#createOn(name);
      else stop(old);
    }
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
      demands: (update ?? this.record).template,
      pinnedTo: node,
      isStuck: update?.isBroken,
    });
    if (pod && update) this.#updated.add(pod);
    return pod;
  }
}
