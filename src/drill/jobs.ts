import { stripVTControlCharacters } from 'node:util';
import { getOrCreate } from '../base/collections.ts';

/** Two lines that follow each other sooner than this belong to one moment, and not to both ends of a job. */
const SHORTEST_JOB_SECONDS = 0.2;
const MOST_IDS = 50_000;
const TIMES = /\d{4}[-/]\d\d[-/]\d\dT?|\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?/g;
const WORD = /[\w-]+(?:\.[\w-]+)*/g;

/** One place for an id in lines that are otherwise alike. */
interface Slot {
  lines: number;
  /** How many of those lines had another line with their id after them. */
  followed: number;
  /** Whether an id that first stood here was spoken of again some time later. */
  hasBegunJob: boolean;
  /** Whether it had the same id twice, as the place of a pid or a version does. */
  repeats: boolean;
}

export interface Job {
  /** The line that began it. */
  readonly text: string;
  readonly atSeconds: number;
}

/**
 * Learns from a worker's output when it is at work. A job shows as lines that share an id which no
 * earlier line has, such as "start job 7" and, some time later, "done 7".
 */
export class Jobs {
  readonly #slots = new Map<string, Slot>();
  readonly #byId = new Map<string, Job & { readonly first: Slot; last: Slot }>();

  add(printed: string, atSeconds: number): void {
    if (this.#byId.size >= MOST_IDS) return;
    const text = stripVTControlCharacters(printed).trim();
    const ids = new Set<string>();
    const shape = text
      .replaceAll(TIMES, '')
      .replaceAll(WORD, (word) => (/\d/.test(word) && ids.add(word) ? '#' : word));
    for (const [position, id] of [...ids].entries()) {
      const fresh = () => ({ lines: 0, followed: 0, hasBegunJob: false, repeats: false });
      const slot = getOrCreate(this.#slots, `${position} ${shape}`, fresh);
      slot.lines++;
      const job = this.#byId.get(id);
      if (!job) {
        this.#byId.set(id, { text, atSeconds, first: slot, last: slot });
        continue;
      }
      slot.repeats ||= job.first === slot;
      job.first.hasBegunJob ||= atSeconds - job.atSeconds >= SHORTEST_JOB_SECONDS;
      job.last.followed++;
      job.last = slot;
    }
  }

  /** The jobs whose latest line is of a kind that usually has another after it, oldest first. */
  get unfinished(): Job[] {
    if (this.#byId.size >= MOST_IDS) return [];
    return [...this.#byId.values()].filter(
      ({ first, last }) =>
        first.hasBegunJob &&
        first.lines > 1 &&
        !first.repeats &&
        (last === first || 2 * last.followed >= last.lines),
    );
  }
}
