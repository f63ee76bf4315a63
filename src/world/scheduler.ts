import { getOrCreate } from '../base/collections.ts';
import { obstaclesOn } from '../kube/scheduling/filters.ts';
import type { NodeObstacle } from '../kube/scheduling/obstacle.ts';
import type { Host } from '../kube/scheduling/occupancy.ts';
import { dependsOnOtherPods, type PodRequirements } from '../kube/scheduling/pod-requirements.ts';
import {
  cheapestPreemptions,
  type Preemption,
  preemptionOn,
} from '../kube/scheduling/preemption.ts';
import { SMALL_CLUSTER } from './node-search.ts';
import { isActive, type Pod } from './pod.ts';
import type { Subject } from './scene/scene.ts';
import type { WorldState } from './state.ts';

interface Waiting {
  attempts: number;
  victims: readonly Pod[];
  /** The time at which the pod's back-off ends, once it has had one. */
  turnAt?: number;
}

/** The nodes to try for a pod, or `undefined` for all. */
type Among = Iterable<Host<Pod>> | undefined;

/** Multiplies the delay of a pod that has failed before, which may wait for the periodic retry. */
const RETRY_DELAY_FACTOR = 10;

/** The queue of pods that have no node. */
export class Scheduler {
  /** The workloads with a pod that got a node after it had fitted on none. */
  readonly latecomers = new Set<Subject>();
  readonly #queue = new Map<Pod, Waiting>();
  /** Nodes that have gained room since the last pass. */
  readonly #freed = new Set<Host<Pod>>();
  /** The nodes found for each template among some nodes, which hold until a pod comes or goes. */
  readonly #searches = new Map<Among, Map<PodRequirements, readonly Host<Pod>[]>>();
  #hasWork = false;
  #lowestPriority = Infinity;

  constructor(private readonly world: WorldState) {}

  get pending(): Pod[] {
    return [...this.#queue.keys()].filter(isActive);
  }

  /** Returns the waiting pods that can run on one node only, which is this one. */
  pinnedTo(node: string): Pod[] {
    return [...this.#queue.keys()].filter(({ pinnedTo }) => pinnedTo === node);
  }

  enqueue(pod: Pod): void {
    this.#queue.set(pod, { attempts: 0, victims: [] });
    this.#hasWork = true;
  }

  /** Asks for another pass, because a change may let a waiting pod in. */
  wake(freed?: Host<Pod>): void {
    if (this.#searches.size > 0) this.#searches.clear();
    if (this.#queue.size === 0) return;
    if (freed) this.#freed.add(freed);
    this.#hasWork = true;
  }

  noteBound({ requirements }: Pod): void {
    this.#lowestPriority = Math.min(this.#lowestPriority, requirements.priority);
    this.wake();
  }

  /**
   * @param isThorough Try every node for every pod, whatever it costs.
   * @returns Whether it had anything to do.
   */
  pass(isThorough = false): boolean {
    if (!this.#hasWork && !isThorough) return false;
    if (this.#queue.size === 0) {
      this.#hasWork = false;
      return false;
    }
    const { choices } = this.world;
    const freed = new Set(this.#freed);
    this.#searches.clear();
    this.#hasWork = false;
    this.#freed.clear();
    // Nodes kept for preemptors. Otherwise the victims' replacements would take the room one by one,
    // and be preempted for ever.
    const nominated = new Set<string | undefined>();
    for (const [pod, waiting] of choices
      .order(this.#queue)
      .toSorted(([a], [b]) => b.requirements.priority - a.requirements.priority)) {
      const among =
        this.#ownHostOf(pod) ??
        (isThorough || this.#deservesFullSearch(pod, waiting) ? undefined : freed);
      const host = isActive(pod) ? this.#hostFor(pod, among) : undefined;
      if (host && (nominated.has(host.node.name) || this.#backsOff(waiting, host))) continue;
      if (host || !isActive(pod)) this.#queue.delete(pod);
      else if (among !== freed) this.#preemptFor(pod, waiting, among);
      if (!host) for (const { node, isGone } of waiting.victims) if (!isGone) nominated.add(node);
      // A node that has just been taken is tried last, or each pod would pass all the full ones.
      if (host && freed.delete(host)) freed.add(host);
      if (host && waiting.attempts > 0) this.latecomers.add(pod.subject);
      if (host) this.world.bind(pod, host);
      else if (waiting.attempts++ === 0 && isActive(pod))
        this.world.journal.notePod('pending', pod, `${pod.name} fits on no node`);
    }
    return true;
  }

  mayPreempt({ preempts, priority }: PodRequirements): boolean {
    return preempts && priority > this.#lowestPriority;
  }

  /** Returns the reason why each node rejects a pod. */
  obstaclesTo(pod: Pod): readonly NodeObstacle[] {
    const { occupancy, search } = this.world;
    if (pod.pinnedTo === undefined && occupancy.hosts.size > SMALL_CLUSTER)
      return search.room.obstaclesTo(pod.requirements);
    const hosts = this.#ownHostOf(pod) ?? occupancy.hosts.values();
    return obstaclesOn(hosts, pod.requirements, occupancy);
  }

  /** A pod's turn need not come the moment that it would fit, and by then another may have the room. */
  #backsOff(waiting: Waiting, host: Host<Pod>): boolean {
    const { clock, choices } = this.world;
    // A preemptor's node is kept for it, and a drain must not pass because a pod returned late.
    if (waiting.victims.length > 0 || host.node.isCordoned) return false;
    const factor = waiting.attempts > 0 ? RETRY_DELAY_FACTOR : 1;
    waiting.turnAt ??= clock.now + factor * choices.delay();
    if (waiting.turnAt <= clock.now) return false;
    clock.after(waiting.turnAt - clock.now, () => this.wake(host));
    return true;
  }

  #ownHostOf({ pinnedTo }: Pod): Host<Pod>[] | undefined {
    return pinnedTo === undefined
      ? undefined
      : [this.world.occupancy.hosts.get(pinnedTo) ?? []].flat();
  }

  #hostFor(pod: Pod, among: Among): Host<Pod> | undefined {
    const { search, choices, occupancy } = this.world;
    // A template that names its node never meets the scheduler.
    const named = pod.owner?.record.subject.workload?.pod.spec.valueAt('nodeName');
    const isFromTemplate = typeof named === 'string' && pod.subject.workload?.kind !== 'Pod';
    if (isFromTemplate) return occupancy.hosts.get(named);
    const { requirements } = pod;
    if (among instanceof Set && among.size === 0) return undefined;
    const searched = this.#searches.get(among);
    const candidates = searched?.get(requirements) ?? search.candidates(requirements, among);
    // A pod that finds a node nearly always takes it at once, which would outdate the search.
    if (candidates.length === 0 || choices.trial > 1)
      getOrCreate(this.#searches, among, () => new Map()).set(requirements, candidates);
    return search.choose(candidates, requirements, choices);
  }

  /** In a large cluster, a pod that keeps failing is mostly tried only where room was freed. */
  #deservesFullSearch({ requirements }: Pod, { attempts }: Waiting): boolean {
    const { occupancy } = this.world;
    if (attempts === 0 || occupancy.hosts.size <= SMALL_CLUSTER) return true;
    const isRelated =
      dependsOnOtherPods(requirements) || occupancy.repellersOf(requirements).length > 0;
    return isRelated && Number.isInteger(Math.log2(attempts));
  }

  #preemptFor(pod: Pod, waiting: Waiting, among: Among): void {
    const { requirements } = pod;
    const { occupancy, choices, budgets } = this.world;
    if (!this.mayPreempt(requirements) || waiting.victims.some(({ isGone }) => !isGone)) return;
    const options: Preemption<Pod>[] = [];
    const budgetsOf = (victim: Pod) => budgets.statesFor(victim);
    let sparesBudgets = false;
    for (const host of among ?? occupancy.hosts.values()) {
      const residents = choices.order(host.residents);
      const option = preemptionOn(host, requirements, occupancy, { residents, budgetsOf });
      if (option) options.push(option);
      sparesBudgets ||= option?.violations === 0;
      // The scheduler looks on until it has enough candidates, and one that violates no budget.
      if (sparesBudgets && options.length >= SMALL_CLUSTER) break;
    }
    waiting.victims = choices.order(cheapestPreemptions(options))[0]?.victims ?? [];
    for (const victim of waiting.victims)
      this.world.delete(
        victim,
        'preempted',
        `${victim.name} is preempted to make room for ${pod.name}`,
      );
  }
}
