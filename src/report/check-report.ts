import type { CheckResult, Finding } from '../check/result.ts';
import type { Adoption } from '../track/adoption.ts';
import type { Run } from '../track/history.ts';

/** What every format of `check` and `report` is made from. */
export interface CheckReport {
  /** The result has advice only if that was asked for, or the format is JSON or HTML. */
  readonly result: CheckResult;
  readonly hasAdvice: boolean;
  /** The adoption of the rules that `--adoption` names. */
  readonly adoption: readonly Adoption[];
  /** With `--history`: every run, oldest first, and this one last. */
  readonly history: readonly Run[];
  /** Returns the arguments, quoted for a shell, that give `fix` the input in which a finding was found. */
  readonly fixArgumentsOf?: ((finding: Finding) => readonly string[]) | undefined;
}
