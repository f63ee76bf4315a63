import { allocatableOf, zoneOf } from '../kube/nodes/node.ts';
import { CORDON, toleratesTaint } from '../kube/nodes/taint.ts';
import { filterFor } from '../kube/scheduling/filters.ts';
import type { Host, Occupancy, Resident } from '../kube/scheduling/occupancy.ts';
import type { PodRequirements } from '../kube/scheduling/pod-requirements.ts';
import type { Choices } from './choices.ts';

/** As in the real scheduler, a large cluster is searched only until enough nodes fit. */
export const SMALL_CLUSTER = 100;
const ENOUGH_CANDIDATES = 2;
const NEWEST_FIRST = 3;

/** Finds a node for a pod. */
export class NodeSearch<Pod extends Resident> {
  /** Uncordoned nodes, oldest first. Cordoned and removed ones are dropped in batches. */
  #open: Host<Pod>[] = [];
  #stale = 0;
  #cursor = 0;

  constructor(private readonly occupancy: Occupancy<Pod>) {}

  opened(host: Host<Pod>): void {
    this.#open.push(host);
  }

  /** Call it after a node has been cordoned or removed. */
  closed(): void {
    if (++this.#stale * 8 < this.#open.length) return;
    this.#open = this.#open.filter((host) => !host.node.isCordoned && this.#exists(host));
    this.#stale = 0;
  }

  /** @param among The nodes to consider. Default: all of them. */
  find(
    requirements: PodRequirements,
    choices: Choices,
    among?: Iterable<Host<Pod>>,
  ): Host<Pod> | undefined {
    const { hosts } = this.occupancy;
    const obstacleOn = filterFor(requirements, this.occupancy);
    const isSmall = hosts.size <= SMALL_CLUSTER;
    const fitting: Host<Pod>[] = [];
    const seesAll = isSmall || toleratesTaint(requirements.tolerations, CORDON);
    let looks = 0;
    for (const host of among ?? (seesAll ? hosts.values() : this.#searchOrder())) {
      if (this.#exists(host) && !obstacleOn(host)) fitting.push(host);
      if (isSmall || fitting.length === 0) continue;
      if (fitting.length >= ENOUGH_CANDIDATES || ++looks > NEWEST_FIRST) break;
    }
    return choices.best(fitting, (host) => this.#scoreOf(host, requirements, fitting.length));
  }

  /** Yields the newest nodes, which usually have room, and then resumes the previous search. */
  *#searchOrder(): Generator<Host<Pod>> {
    const open = this.#open;
    yield* open.slice(-NEWEST_FIRST).toReversed();
    for (let left = open.length; left > 0; left--) {
      this.#cursor = (this.#cursor + open.length - 1) % open.length;
      const host = open[this.#cursor];
      if (host) yield host;
    }
  }

  #exists(host: Host<Pod>): boolean {
    return this.occupancy.hosts.get(host.node.name) === host;
  }

  /** Approximates the default scoring: away from the pod's replicas, then the emptiest node. */
  #scoreOf(host: Host<Pod>, requirements: PodRequirements, candidates: number): number {
    const { node, requested, residents } = host;
    const used = ['cpu', 'memory'].reduce(
      (total, resource) =>
        total + (requested.get(resource) ?? 0) / (allocatableOf(node, resource) || 1),
      0,
    );
    let crowding = 0;
    if (candidates > ENOUGH_CANDIDATES || this.occupancy.hosts.size <= SMALL_CLUSTER) {
      for (const other of this.occupancy.podsLike(requirements).values())
        crowding += other === host ? 2 : zoneOf(other.node) === zoneOf(node) ? 0.2 : 0;
    }
    return -crowding - used / 2 - residents.size / 100;
  }
}
