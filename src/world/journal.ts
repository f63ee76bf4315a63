import { getOrCreate } from '../base/collections.ts';
import type { Clock } from './clock.ts';
import { type Pod, type PodState, stateOf } from './pod.ts';
import type { Subject } from './scene/scene.ts';
import type { Lane, LaneState, Step } from './timeline.ts';
import { referenceTo } from './troubles.ts';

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

  /** Starts recording. Call it when the scene is set up and the operation begins. */
  begin(detail: 'nothing' | 'nodes' | 'pods'): void {
    this.#detail = detail;
    for (const count of this.headcounts.values()) {
      count.readyBefore = count.fewestReady = count.ready;
      count.fewestAvailable = count.available;
      count.mostAlive = count.alive;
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

  /** Applies a change to a pod, and updates its workload's headcount and its timeline lane. */
  change(pod: Pod, changes: Partial<Pod>, isNew = false): void {
    const count = this.headcountOf(pod.subject);
    const before = this.#detail === 'pods' ? stateOf(pod) : 'gone';
    if (!isNew) tally(count, pod, -1);
    Object.assign(pod, changes);
    tally(count, pod, 1);
    count.fewestReady = Math.min(count.fewestReady, count.ready);
    count.fewestAvailable = Math.min(count.fewestAvailable, count.available);
    count.mostAlive = Math.max(count.mostAlive, count.alive);
    if (this.#detail !== 'pods') return;
    if (!isNew) this.#ensureLane(pod, before);
    this.#startSpan(pod, stateOf(pod));
  }

  notePod(type: Step['type'], pod: Pod, message: string): void {
    if (this.#detail !== 'pods') return;
    const { name, node, subject } = pod;
    this.steps.push({
      atSeconds: this.clock.now,
      type,
      message,
      pod: name,
      ...referenceTo(subject),
      ...(node !== undefined && { node }),
    });
  }

  /** Shows that a pod's eviction is being refused, until its state next changes. */
  noteBlocked(pod: Pod): void {
    if (this.#detail !== 'pods') return;
    this.#ensureLane(pod, stateOf(pod));
    this.#startSpan(pod, 'blocked');
  }

  noteNode(type: Step['type'], node: string, message: string, state?: LaneState): void {
    if (this.#detail === 'nothing') return;
    this.steps.push({ atSeconds: this.clock.now, type, message, node });
    if (this.#detail !== 'nodes' || !state) return;
    if (type !== 'node-added') this.#ensureLane(node, 'ready');
    this.#startSpan(node, state);
  }

  /** Shows a node that an upgrade never begins to replace, and that no step names for that reason. */
  noteKept(node: string, fromSeconds: number): void {
    if (this.#detail !== 'nodes') return;
    this.#ensureLane(node, 'ready');
    this.#startSpan(node, 'blocked', fromSeconds);
  }

  note(type: Step['type'], message: string): void {
    if (this.#detail !== 'nothing') this.steps.push({ atSeconds: this.clock.now, type, message });
  }

  /** Gives a pod a lane in the timeline even if nothing happens to it. */
  show(pod: Pod): void {
    if (this.#detail === 'pods') this.#ensureLane(pod, stateOf(pod));
  }

  get lanes(): Lane[] {
    return [...this.#spans].map(([who, spans]) =>
      typeof who === 'string'
        ? { name: who, spans }
        : {
            name: who.name,
            ...referenceTo(who.subject),
            ...(who.node !== undefined && { node: who.node }),
            spans,
          },
    );
  }

  #ensureLane(who: Pod | string, state: PodState): void {
    if (!this.#spans.has(who)) this.#spans.set(who, [{ state, fromSeconds: 0 }]);
  }

  #startSpan(who: Pod | string, state: LaneState, fromSeconds = this.clock.now): void {
    const spans = getOrCreate(this.#spans, who, () => []);
    const last = spans.at(-1);
    if (last?.state !== state)
      spans.push({ state, fromSeconds: Math.max(fromSeconds, last?.fromSeconds ?? 0) });
  }
}

function tally(count: Headcount, pod: Pod, sign: 1 | -1): void {
  if (pod.isGone) return;
  if (pod.phase === 'Pending' || pod.phase === 'Running') count.alive += sign;
  if (pod.isReady && !pod.isTerminating) count.ready += sign;
  if (pod.isAvailable && !pod.isTerminating) count.available += sign;
}
