import { dirname, resolve } from 'node:path';
import { unique } from '../base/collections.ts';
import { isInside, upFrom } from '../base/paths.ts';
import { InputError, problemOf } from '../base/problem.ts';
import { list } from '../base/words.ts';
import { checkWith } from '../check/check.ts';
import { EXIT, exitCodeOf, type FailOn } from '../check/exit-code.ts';
import type { CheckResult } from '../check/result.ts';
import { configOf, type InputOptions, settingsFor } from '../workspace/options.ts';
import type { ValidationContext } from './validation-context.ts';
import { violationOfFinding, violationOfProblem } from './violations.ts';

/** The plugin's `properties` in cdk8s.yaml. They win over the settings file. */
export interface SeatrialValidationProps extends Pick<
  InputOptions,
  'kubeVersion' | 'targetVersion' | 'namespace' | 'nodes' | 'config'
> {
  /** The least severe finding that fails the synthesis. Default: the settings', else "error". */
  readonly failOn?: FailOn;
  /** Whether to list advice too. Default: false, unless `failOn` is "advice". */
  readonly advice?: boolean;
}

/**
 * A validation plugin for cdk8s-cli, which runs `check` on what `cdk8s synth` has written.
 *
 * @example
 * # cdk8s.yaml
 * validations:
 *   - package: ./node_modules/seatrial
 *     version: 0.1.0
 *     class: SeatrialValidation
 *     properties: { failOn: warning, targetVersion: '1.34' }
 */
export class SeatrialValidation {
  constructor(private readonly props: SeatrialValidationProps = {}) {}

  async validate({ manifests, report }: ValidationContext): Promise<void> {
    try {
      const { result, failOn, wantsAdvice } = await this.check(manifests);
      const findings = result.findings.filter((each) => wantsAdvice || each.severity !== 'advice');
      for (const problem of result.problems) report.addViolation(violationOfProblem(problem));
      for (const finding of findings) report.addViolation(violationOfFinding(finding));
      const passed = exitCodeOf(result, failOn) === EXIT.passed;
      report.submit(passed ? 'success' : 'failure', summaryOf(result, failOn));
    } catch (error) {
      report.addViolation(violationOfProblem(problemOf(error)));
      report.submit('failure');
    }
  }

  /** @throws InputError */
  private async check(manifests: readonly string[]) {
    const { faultsOfProperties } = await import('./validation-faults.ts');
    const faults = faultsOfProperties(this.props);
    if (faults.length > 0)
      throw new InputError(`The properties in cdk8s.yaml are not valid. ${faults.join(' ')}`);
    // With no paths, `check` would read the working folder instead of the app's output.
    if (manifests.length === 0)
      throw new InputError('The app wrote no .yaml file, so nothing was checked.');

    const options = { ...this.props, paths: asOneUnit(manifests) };
    const settings = await settingsFor(options);
    const failOn = this.props.failOn ?? settings.failOn ?? 'error';
    const wantsAdvice = this.props.advice === true || failOn === 'advice';
    const result = await checkWith(configOf({ ...options, advice: wantsAdvice }, settings));
    return { result, failOn, wantsAdvice };
  }
}

/**
 * Returns paths that `check` reads as one unit, since an app's charts are applied together and a
 * budget in one can select a Job in another. Files in different folders need their common folder
 * added for that. They are still listed, so that no .gitignore can hide one.
 */
function asOneUnit(manifests: readonly string[]): readonly string[] {
  const [first, ...others] = unique(manifests.map((path) => dirname(resolve(path))));
  if (first === undefined || others.length === 0) return manifests;
  const common = [...upFrom(first)].find((top) => others.every((each) => isInside(top, each)));
  return common === undefined ? manifests : [common, ...manifests];
}

function summaryOf(result: CheckResult, failOn: FailOn): Record<string, string> {
  const { workloads, kubeVersion, targetVersion, ignored } = result;
  const unseen = unique([
    ...workloads.flatMap((workload) => workload.unseen),
    ...result.unseen.map(({ subject }) => subject),
  ]);
  return {
    Workloads: String(workloads.length),
    Kubernetes: unique([kubeVersion, targetVersion]).join(' to '),
    'Fails on': failOn,
    ...(ignored.length > 0 && { Ignored: String(ignored.length) }),
    ...(unseen.length > 0 && { 'Not seen': list(unseen) }),
  };
}
