import type { ObjectReference } from '../check/result.ts';

/** What `migrate` returns, and `migrate --format json` prints. Later releases only add to it. */
export interface MigrationResult {
  readonly version: 1;
  /**
   * "refused": it cannot work, for the `refusals`. "stopped": it was begun and has not finished, and
   * can be resumed or rolled back.
   */
  readonly outcome:
    'planned' | 'refused' | 'nothing-to-do' | 'stopped' | 'migrated' | 'rolled-back';
  readonly method: 'in-place' | 'side-by-side';
  /** The kubectl context. */
  readonly context: string;
  readonly workload: ObjectReference;
  readonly steps: readonly MigrationStep[];
  readonly refusals: readonly string[];
  readonly warnings: readonly string[];
  /** Why it stopped, if that was in this run. */
  readonly reason?: string;
}

export interface MigrationStep {
  readonly title: string;
  readonly status: 'to-do' | 'begun' | 'done';
  /** The commands that carry the step out, quoted for a POSIX shell. */
  readonly commands: readonly string[];
  /** What must hold before the next step. */
  readonly verifies: readonly string[];
  /** The commands that undo it, once the steps after it are undone. */
  readonly undo: readonly string[];
}
