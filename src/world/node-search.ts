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
  /** Uncordoned nodes, oldest first. Those that have since been cordoned or removed are dropped now and then. */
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

  /** @param among By default, every node. */
  find(
    requirements: PodRequirements,
    choices: Choices,
    among?: Iterable<Host<Pod>>,
  ): Host<Pod> | undefined {
    const { hosts } = this.occupancy;
    const obstacleOn = filterFor(requirements, this.occupancy);
    const enough = hosts.size <= SMALL_CLUSTER ? Infinity : ENOUGH_CANDIDATES;
    const fitting: Host<Pod>[] = [];
    const seesAll = hosts.size <= SMALL_CLUSTER || toleratesTaint(requirements.tolerations, CORDON);
    let looks = 0;
    for (const host of among ?? (seesAll ? hosts.values() : this.#inTurn())) {
      if (this.#exists(host) && !obstacleOn(host)) fitting.push(host);
      if (
        fitting.length >= enough ||
        (enough < Infinity && fitting.length > 0 && ++looks > NEWEST_FIRST)
      )
        break;
    }
    return choices.best(fitting, (host) => this.#scoreOf(host, requirements, fitting.length));
  }

  /** New nodes are where the room usually is; after them it goes on from where the last search stopped. */
  *#inTurn(): Generator<Host<Pod>> {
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

  /** The gist of the default scoring: away from its own replicas, and then where the most is free. */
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
