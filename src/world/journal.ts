import { getOrCreate } from '../base/collections.ts';
import type { Clock } from './clock.ts';
import { type Pod, type PodState, stateOf } from './pod.ts';
import { referenceOf, type Subject } from './scene/scene.ts';
import type { Lane, LaneState, Step } from './timeline.ts';

/** How many pods of a workload there are, and the extremes since the operation began. */
export interface Headcount {
  ready: number;
  available: number;
  alive: number;
  readyBefore: number;
  fewestReady: number;
  fewestAvailable: number;
  mostAlive: number;
}

/** What has happened in a simulation. */
export class Journal {
  readonly steps: Step[] = [];
  readonly headcounts = new Map<Subject, Headcount>();
  readonly #spans = new Map<Pod | string, { state: LaneState; fromSeconds: number }[]>();
  #detail: 'nothing' | 'nodes' | 'pods' = 'nothing';

  constructor(private readonly clock: Clock) {}

  /** Setting the scene is over, and the operation begins. */
  begin(detail: 'nothing' | 'nodes' | 'pods'): void {
    this.#detail = detail;
    for (const count of this.headcounts.values()) {
      Object.assign(count, {
        readyBefore: count.ready,
        fewestReady: count.ready,
        fewestAvailable: count.available,
        mostAlive: count.alive,
      });
    }
  }

  headcountOf(subject: Subject): Headcount {
    return getOrCreate(this.headcounts, subject, () => ({
      ready: 0,
      available: 0,
      alive: 0,
      readyBefore: 0,
      fewestReady: 0,
      fewestAvailable: 0,
      mostAlive: 0,
    }));
  }

  /** Makes a change to a pod, and keeps count. */
  change(pod: Pod, changes: Partial<Pod>, isNew = false): void {
    const count = this.headcountOf(pod.subject);
    const before = stateOf(pod);
    if (!isNew) tally(count, pod, -1);
    Object.assign(pod, changes);
    tally(count, pod, 1);
    count.fewestReady = Math.min(count.fewestReady, count.ready);
    count.fewestAvailable = Math.min(count.fewestAvailable, count.available);
    count.mostAlive = Math.max(count.mostAlive, count.alive);
    if (this.#detail !== 'pods') return;
    if (!isNew) this.#follow(pod, before);
    this.#enter(pod, stateOf(pod));
  }

  notePod(type: Step['type'], pod: Pod, message: string): void {
    if (this.#detail !== 'pods') return;
    const { name, node, subject } = pod;
    this.steps.push({
      atSeconds: this.clock.now,
      type,
      message,
      pod: name,
      workload: referenceOf(subject),
      namespace: subject.namespace,
      ...(node !== undefined && { node }),
    });
  }

  /** Shows that a pod's eviction is being refused, until its state next changes. */
  noteHeld(pod: Pod): void {
    if (this.#detail !== 'pods') return;
    this.#follow(pod, stateOf(pod));
    this.#enter(pod, 'blocked');
  }

  noteNode(type: Step['type'], node: string, message: string, state?: LaneState): void {
    if (this.#detail === 'nothing') return;
    this.steps.push({ atSeconds: this.clock.now, type, message, node });
    if (this.#detail !== 'nodes' || !state) return;
    if (type !== 'node-added') this.#follow(node, 'ready');
    this.#enter(node, state);
  }

  note(type: Step['type'], message: string): void {
    if (this.#detail !== 'nothing') this.steps.push({ atSeconds: this.clock.now, type, message });
  }

  /** Draws a pod even if nothing happens to it. */
  show(pod: Pod): void {
    if (this.#detail === 'pods') this.#follow(pod, stateOf(pod));
  }

  get lanes(): Lane[] {
    return [...this.#spans].map(([who, spans]) =>
      typeof who === 'string'
        ? { name: who, spans }
        : {
            name: who.name,
            workload: referenceOf(who.subject),
            namespace: who.subject.namespace,
            ...(who.node !== undefined && { node: who.node }),
            spans,
          },
    );
  }

  #follow(who: Pod | string, state: PodState): void {
    if (!this.#spans.has(who)) this.#spans.set(who, [{ state, fromSeconds: 0 }]);
  }

  #enter(who: Pod | string, state: LaneState): void {
    const spans = getOrCreate(this.#spans, who, () => []);
    if (spans.at(-1)?.state !== state) spans.push({ state, fromSeconds: this.clock.now });
  }
}

function tally(count: Headcount, pod: Pod, sign: 1 | -1): void {
  if (pod.isGone) return;
  if (pod.phase === 'Pending' || pod.phase === 'Running') count.alive += sign;
  if (pod.isReady && !pod.isTerminating) count.ready += sign;
  if (pod.isAvailable && !pod.isTerminating) count.available += sign;
}
