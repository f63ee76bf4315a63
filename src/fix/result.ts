import type { Problem } from '../base/problem.ts';
import type { Location } from '../base/source-file.ts';
import type { Finding, ObjectReference } from '../check/result.ts';
import type { FixSafety } from '../rules/rule.ts';

/** What `fix` returns, and `fix --format json` prints. Later releases only add to it. */
export interface FixResult {
  readonly version: 1;
  /** Whether the files were written. It is false with `--diff`. */
  readonly written: boolean;
  /** The edits. One may mend several findings, and one finding may take several. */
  readonly fixed: readonly Fixed[];
  /** The number of findings that were fixed, counted as `check` counts those that are fixable. */
  readonly findingsFixed: number;
  /** The number of findings that went with those, or that one fix uncovered and another mended. */
  readonly otherFindingsFixed: number;
  /** The findings that remain, with their line numbers after the fixes. */
  readonly left: readonly Left[];
  readonly files: readonly ChangedFile[];
  readonly problems: readonly Problem[];
}

export interface Fixed {
  readonly rule: string;
  readonly object: ObjectReference;
  readonly safety: FixSafety;
  readonly summary: string;
  /** The side effect to know about before applying the fixed manifests. */
  readonly effect?: string;
  readonly files: readonly string[];
  readonly units: readonly string[];
}

export interface Left {
  readonly finding: Finding;
  /** The fix waits for `--unsafe`, was "refused" here, or does not exist ("manual"). */
  readonly status: 'unsafe' | 'refused' | 'manual';
  readonly summary?: string;
  readonly effect?: string;
  /** Why the fix was refused. `location` is the line that is in the way. */
  readonly reason?: string;
  readonly location?: Location;
  /** The refused change, as lines that start with +, - or a space, under # headings. */
  readonly change?: string;
}

export interface ChangedFile {
  readonly file: string;
  /** The change to the file, for `git apply`. */
  readonly patch: string;
}
