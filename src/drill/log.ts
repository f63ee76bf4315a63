import { append, compareText, groupBy } from '../base/collections.ts';
import type { Lane, LaneState } from '../world/timeline.ts';
import type { DrillEvent, Loss, LossCause, Requests } from './result.ts';

export type Reply =
  | { readonly type: 'ok' | 'shed'; readonly milliseconds: number }
  | {
      readonly type: 'lost';
      readonly cause: LossCause;
      readonly detail: string;
      readonly isStream?: boolean;
      readonly pod?: string | undefined;
    };

/** Losses of one cause and pod that come this close together are one event. */
const BURST_SECONDS = 0.5;

/** Records everything that happens in a drill, on one clock. */
export class Log {
  readonly events: DrillEvent[] = [];
  readonly replies: (Reply & { atSeconds: number })[] = [];
  readonly notes = new Set<string>();
  /** What the progress line says. `undefined` hides the line, so that the user can be asked. */
  activity: string | undefined = 'starting';
  restarts = 0;
  silentCloses = 0;
  readonly #spans = new Map<string, { state: LaneState; fromSeconds: number }[]>();
  readonly #bursts = new Map<string, { at: number; count: number; index: number }>();
  readonly #counts = { sent: 0, ok: 0, shed: 0, lost: 0 };
  #zero = performance.now();

  #endedAt: number | undefined;

  /** Seconds since `begin` was called. */
  get now(): number {
    return Math.round(performance.now() - this.#zero) / 1000;
  }

  get hasEnded(): boolean {
    return this.#endedAt !== undefined;
  }

  /** How long the drill's story lasts. */
  get seconds(): number {
    return this.#endedAt ?? this.now;
  }

  /** Ends the story. What is done after this, to find a cause, is left out of it. */
  end(): void {
    this.#endedAt ??= this.now;
    this.activity &&= 'finding the cause';
  }

  /** Ends the set-up and restarts the clock. Each pod's lane starts in its current state. */
  begin(activity: string): void {
    this.#zero = performance.now();
    this.activity = activity;
    this.events.length = 0;
    for (const reply of this.replies) reply.atSeconds = 0;
    for (const spans of this.#spans.values()) {
      spans.splice(0, spans.length - 1);
      for (const span of spans) span.fromSeconds = 0;
    }
  }

  note(type: DrillEvent['type'], message: string, pod?: string): void {
    if (this.hasEnded) return;
    this.events.push({ atSeconds: this.now, type, message, ...(pod !== undefined && { pod }) });
  }

  enter(pod: string, state: LaneState): void {
    if (!this.hasEnded && this.#spans.get(pod)?.at(-1)?.state !== state)
      append(this.#spans, pod, { state, fromSeconds: this.now });
  }

  forget(pod: string): void {
    this.#spans.delete(pod);
  }

  add(reply: Reply): void {
    this.replies.push({ ...reply, atSeconds: this.now });
    this.#counts.sent++;
    this.#counts[reply.type]++;
    if (reply.type !== 'lost') return;
    const { cause, pod } = reply;
    const earlier = this.#bursts.get(`${pod} ${cause}`);
    const burst =
      earlier && this.now - earlier.at < BURST_SECONDS
        ? earlier
        : { at: this.now, count: 0, index: this.events.length };
    this.#bursts.set(`${pod} ${cause}`, burst);
    const message = `${++burst.count} lost: ${CAUSE_WORDS[cause]}`;
    this.events[burst.index] = {
      atSeconds: burst.at,
      type: 'lost',
      message,
      ...(pod !== undefined && { pod }),
    };
  }

  get killedPods(): number {
    return killedPodsIn(this.events);
  }

  get requests(): Requests {
    return { ...this.#counts };
  }

  get losses(): Loss[] {
    const lost = this.replies.filter((reply) => reply.type === 'lost');
    return [...groupBy(lost, ({ cause }) => cause)]
      .map(([cause, alike]) => ({ cause, count: alike.length, example: alike[0]?.detail ?? '' }))
      .toSorted((a, b) => b.count - a.count || compareText(a.cause, b.cause));
  }

  get timeline(): Lane[] {
    return [...this.#spans].map(([name, spans]) => ({ name, spans: [...spans] }));
  }
}

/** Counts the pods that had a container still running when its grace period ended. */
export function killedPodsIn(events: readonly DrillEvent[]): number {
  return new Set(events.filter(({ type }) => type === 'killed').map(({ pod }) => pod)).size;
}

export const CAUSE_WORDS: Readonly<Record<LossCause, string>> = {
  'refused-before-removal': 'refused before endpoint removal',
  'cut-in-flight': 'cut in flight',
  'reset-on-reuse': 'reset on reuse',
  'sent-before-ready': 'sent before ready',
  'killed-at-deadline': 'killed at the deadline',
  restarted: 'sent to a container that was restarted',
  'no-endpoint': 'refused with no pod ready',
  'timed-out': 'timed out',
  'bad-status': 'answered with an error',
};
