import { stripVTControlCharacters } from 'node:util';
import { getOrCreate } from '../../base/collections.ts';

/** Two lines that follow each other sooner than this belong to one moment, and not to both ends of a job. */
const SHORTEST_JOB_SECONDS = 0.2;
/** A job that takes less than this share of the quickest before it may have been given up. */
const EARLY_SHARE = 0.8;
const MOST_IDS = 50_000;
const TIMES = /\d{4}[-/]\d\d[-/]\d\dT?|\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?/g;
const WORD = /[\w-]+(?:\.[\w-]+)*/g;

/** One place for an id in lines that are otherwise alike. */
interface IdSlot {
  lines: number;
  /** How many of those lines had another line with their id after them. */
  followed: number;
  /** Whether an id that first stood here was spoken of again some time later. */
  hasBegunJob: boolean;
  /** Whether it had the same id twice, as the place of a pid or a version does. */
  repeats: boolean;
  /** Whether no line of this kind came before the worker was told to stop. */
  readonly isOfStop: boolean;
}

export interface Job {
  /** The line that began it. */
  readonly text: string;
  readonly atSeconds: number;
}

interface FollowedJob extends Job {
  readonly first: IdSlot;
  last: IdSlot;
  lastText: string;
  /** The time from its first line to its latest. */
  seconds: number;
}

/**
 * Learns from a worker's output when it is at work. A job shows as lines that share an id which no
 * earlier line has, such as "start job 7" and, some time later, "done 7".
 */
export class JobTracker {
  readonly #slots = new Map<string, IdSlot>();
  readonly #byId = new Map<string, FollowedJob>();
  /** How long the quickest job took. It is set when the worker is told to stop. */
  #quickestSeconds: number | undefined;

  add(printed: string, atSeconds: number): void {
    if (this.#byId.size >= MOST_IDS) return;
    const text = stripVTControlCharacters(printed).trim();
    const ids = new Set<string>();
    const shape = text
      .replaceAll(TIMES, '')
      .replaceAll(WORD, (word) => (/\d/.test(word) && ids.add(word) ? '#' : word));
    const isOfStop = this.#quickestSeconds !== undefined;
    const fresh = () => ({ lines: 0, followed: 0, hasBegunJob: false, repeats: false, isOfStop });
    for (const [position, id] of [...ids].entries()) {
      const slot = getOrCreate(this.#slots, `${position} ${shape}`, fresh);
      slot.lines++;
      const job = this.#byId.get(id);
      if (!job) {
        this.#byId.set(id, {
          text,
          atSeconds,
          first: slot,
          last: slot,
          lastText: text,
          seconds: 0,
        });
        continue;
      }
      slot.repeats ||= job.first === slot;
      job.first.hasBegunJob ||= atSeconds - job.atSeconds >= SHORTEST_JOB_SECONDS;
      job.last.followed++;
      Object.assign(job, { last: slot, lastText: text, seconds: atSeconds - job.atSeconds });
    }
  }

  /** Call this when the worker is told to stop. */
  noteStop(): void {
    this.#quickestSeconds = this.#jobs
      .filter((job) => !isUnfinished(job))
      .reduce((least, { seconds }) => Math.min(least, seconds), Infinity);
  }

  /**
   * The last lines of jobs that ended early, and as none did before the stop. Such a line can say
   * that the job was put back, or only that it was interrupted.
   */
  get unusualEnds(): string[] {
    const early = (this.#quickestSeconds ?? 0) * EARLY_SHARE;
    return this.#jobs
      .filter(({ last, seconds }) => last.isOfStop && seconds < early)
      .map(({ lastText }) => lastText);
  }

  /** How many jobs have begun so far. */
  get begun(): number {
    return this.#jobs.length;
  }

  /** The jobs whose latest line is of a kind that usually has another after it, oldest first. */
  get unfinished(): Job[] {
    return this.#jobs.filter(isUnfinished);
  }

  get #jobs(): FollowedJob[] {
    if (this.#byId.size >= MOST_IDS) return [];
    return [...this.#byId.values()].filter(
      ({ first }) => first.hasBegunJob && first.lines > 1 && !first.repeats,
    );
  }
}

function isUnfinished({ first, last }: FollowedJob): boolean {
  return last === first || 2 * last.followed >= last.lines;
}
