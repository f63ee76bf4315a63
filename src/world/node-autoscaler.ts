import { sum } from '../base/collections.ts';
import type { NodePool } from '../inventory/node-set.ts';
import { nodeLike } from '../kube/nodes/node-pool.ts';
import type { Node } from '../kube/nodes/node.ts';
import { filterFor } from '../kube/scheduling/filters.ts';
import { Host, type Occupancy } from '../kube/scheduling/occupancy.ts';
import type { PodRequirements } from '../kube/scheduling/pod-requirements.ts';
import type { Nodes } from './nodes.ts';
import type { Pod } from './pod.ts';
import type { Scheduler } from './scheduler.ts';
import type { WorldState } from './state.ts';

/** Finds a node pool whose next node would take a pod, and the template of that node. */
export function poolThatWouldTake(
  requirements: PodRequirements,
  pools: readonly NodePool[],
  occupancy: Occupancy,
): { pool: NodePool; template: Node } | undefined {
  const obstacleOn = filterFor(requirements, occupancy);
  for (const pool of pools) {
    const template = pool.templates.find(
      (each) => !obstacleOn(new Host(nodeLike(each, `${pool.name}-next`))),
    );
    if (template) return { pool, template };
  }
  return undefined;
}

/** Karpenter or the cluster autoscaler, for the pools that have one. */
export class NodeAutoscaler {
  readonly #added = new Map<NodePool, number>();
  /**
   * Pods that have had their turn. If the new node does not fit one, as when DaemonSets fill it,
   * the pod gets no second node.
   */
  readonly #served = new WeakSet<Pod>();

  constructor(
    private readonly world: WorldState & { readonly scheduler: Scheduler; readonly nodes: Nodes },
  ) {}

  get addedNodes(): number {
    return sum([...this.#added.values()]);
  }

  /** @returns Whether it added a node. */
  grow(): boolean {
    const { scene, scheduler, occupancy } = this.world;
    const pools = scene.nodeSet.pools.filter((pool) => (this.#added.get(pool) ?? 0) < pool.room);
    for (const pod of pools.length > 0 ? scheduler.pending : []) {
      if (pod.pinnedTo !== undefined || this.#served.has(pod)) continue;
      this.#served.add(pod);
      const found = poolThatWouldTake(pod.requirements, pools, occupancy);
      if (!found) continue;
      this.#added.set(found.pool, (this.#added.get(found.pool) ?? 0) + 1);
      this.world.nodes.add(found.pool, found.template, `for ${pod.name}`);
      return true;
    }
    return false;
  }
}
