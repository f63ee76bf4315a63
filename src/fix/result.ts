import type { Problem } from '../base/problem.ts';
import type { Location } from '../base/source-file.ts';
import type { Finding, ObjectReference } from '../check/result.ts';
import type { FixSafety } from '../rules/rule.ts';

/** What `fix` gives, and `fix --format json` prints. Later releases only add to it. */
export interface FixResult {
  readonly version: 1;
  /** False if the files were only shown as they would be. */
  readonly written: boolean;
  readonly fixed: readonly Fixed[];
  /** The findings that there still are afterwards, with the lines that they then have. */
  readonly left: readonly Left[];
  readonly files: readonly ChangedFile[];
  readonly problems: readonly Problem[];
}

export interface Fixed {
  readonly rule: string;
  readonly object: ObjectReference;
  readonly safety: FixSafety;
  readonly summary: string;
  /** What to know before applying it. */
  readonly effect?: string;
  readonly files: readonly string[];
  readonly units: readonly string[];
}

export interface Left {
  readonly finding: Finding;
  /** "unsafe": it waits for `--unsafe`. "refused": its fix cannot be made here. "manual": it has none. */
  readonly status: 'unsafe' | 'refused' | 'manual';
  readonly summary?: string;
  readonly effect?: string;
  /** Why it was refused, and the line that is in the way. */
  readonly reason?: string;
  readonly location?: Location;
  /** The change that was refused, as lines that start with +, - or a space, under headings that start with #. */
  readonly change?: string;
}

export interface ChangedFile {
  readonly file: string;
  /** For `git apply`. */
  readonly patch: string;
}
