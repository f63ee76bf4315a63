import { resolve } from 'node:path';
import type { Command } from 'commander';
import { InputError, refuseEmpty } from '../base/problem.ts';
import { exitCodeOf, type FailOn } from '../check/exit-code.ts';
import type { CheckResult, Finding } from '../check/result.ts';
import type { ShownFixes } from '../fix/confirmed-check.ts';
import type { CheckReport } from '../report/check-report.ts';
import { formatJson } from '../report/json.ts';
import { formatText } from '../report/text.ts';
import { ruleNamed } from '../rules/catalogue.ts';
import { adoptionOf, totalOf } from '../track/adoption.ts';
import type { BaselineOptions } from '../track/baseline.ts';
import type { Io } from './io.ts';
import { failOnOption, repeatable } from './options.ts';
import { type Formats, type OutputFlags, Outputs, withOutputOptions } from './outputs.ts';

const FORMATS: Formats<CheckReport> = {
  text: formatText,
  json: ({ result, adoption }) =>
    formatJson(adoption.length > 0 ? { ...result, adoption } : result),
  sarif: async (report) => (await import('../report/sarif.ts')).formatSarif(report),
  junit: async (report) => (await import('../report/junit.ts')).formatJunit(report),
  github: async (report) => (await import('../report/github.ts')).formatGithub(report),
  markdown: async (report) => (await import('../report/markdown.ts')).formatMarkdown(report),
  prometheus: async (report) => (await import('../report/prometheus.ts')).formatPrometheus(report),
  html: async (report) => (await import('../report/html/check.ts')).formatCheckHtml(report),
};

export interface ReportFlags extends OutputFlags {
  readonly advice?: boolean;
  readonly failOn?: FailOn;
  readonly failOnUnseen?: boolean;
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
  readonly adoption?: readonly string[];
  readonly history?: string;
}

export function withReportOptions(command: Command, failsOn?: string): Command {
  return withOutputOptions(command.option('--advice', 'also show good practice'), FORMATS)
    .addOption(failOnOption(failsOn))
    .option('--fail-on-unseen', 'also exit with 1 if any verdict is ?')
    .optionsGroup('Over time:')
    .option('--baseline <file>', 'fail only on findings that this file does not list')
    .option('--update-baseline', "write today's findings to the baseline file")
    .addOption(
      repeatable(
        '--adoption <rule>',
        'count by owner the workloads that comply with a rule, or with "all"',
      ),
    )
    .option('--history <file>', 'add this run to a file, and show the trend')
    .addHelpText(
      'after',
      '\nExit code: 0 passed, 1 findings at or above --fail-on, 2 bad usage or input.',
    );
}

/** @throws InputError If an option needs more than the new findings. */
export function refuseWithNewOnly({ updateBaseline, history, adoption }: ReportFlags): void {
  if (updateBaseline || (history ?? adoption) !== undefined)
    throw new InputError(
      '--update-baseline, --history and --adoption need the whole result, so they do not go with --new-only.',
    );
}

/** Where a result comes from. How it was made is in the result itself. */
type Provenance = Pick<BaselineOptions, 'isSaved'> & Pick<CheckReport, 'fixArgumentsOf'>;

/** Applies the baseline and history to a result and writes it, for `check` and `report`. */
export class Reporter {
  readonly #outputs: Outputs<CheckReport>;
  readonly #showsAdvice: boolean;

  /** @throws InputError */
  constructor(
    private readonly flags: ReportFlags,
    private readonly io: Io,
    inputs: readonly string[],
  ) {
    const { baseline, updateBaseline, history, adoption = [] } = flags;
    if (updateBaseline && baseline === undefined)
      throw new InputError('--update-baseline needs --baseline, to name the file.');
    refuseEmpty({ '--baseline': baseline, '--history': history });
    adoption.filter((rule) => rule !== 'all').forEach(ruleNamed);
    this.#outputs = new Outputs(FORMATS, flags, io, [...inputs, baseline, history]);
    this.#showsAdvice = flags.advice === true || flags.failOn === 'advice';
  }

  /** Whether to look for advice. Compliance counts need it even when it is not shown. */
  get needsAdvice(): boolean {
    const { adoption, history, baseline } = this.flags;
    return (
      this.#showsAdvice ||
      (adoption ?? history ?? baseline) !== undefined ||
      this.#outputs.includes('json', 'html', 'prometheus')
    );
  }

  /** Which findings the chosen formats call fixable. */
  get shownFixes(): ShownFixes {
    if (!this.#outputs.includes('text', 'json', 'html', 'markdown', 'sarif')) return 'none';
    if (this.#showsAdvice) return 'all';
    return this.#outputs.includes('json', 'html') ? 'advice-apart' : 'no-advice';
  }

  /** Reports a result, and returns the exit code. */
  async report(checked: CheckResult, { isSaved, fixArgumentsOf }: Provenance): Promise<number> {
    const { baseline: file, updateBaseline: update, failOn } = this.flags;
    if (checked.newOnly) refuseWithNewOnly(this.flags);
    const hasAdvice = this.#showsAdvice;
    let result = checked;
    if (file !== undefined) {
      const { withBaseline } = await import('../track/baseline.ts');
      const { cwd } = this.io;
      result = await withBaseline(checked, {
        file,
        update,
        isSaved,
        advice: hasAdvice,
        cwd,
      });
    }
    const report = {
      result,
      hasAdvice,
      fixArgumentsOf,
      adoption: this.#adoptionIn(result),
      history: await this.#historyWith(result, isSaved),
    };
    await this.#outputs.write(
      (format) =>
        hasAdvice || format === 'json' || format === 'html'
          ? report
          : { ...report, result: withoutAdvice(result) },
      result.problems,
    );
    return exitCodeOf(result, failOn, this.flags);
  }

  #adoptionIn(result: CheckResult): CheckReport['adoption'] {
    const { adoption: rules = [] } = this.flags;
    if (rules.includes('all')) return adoptionOf(result).filter((each) => totalOf(each) > 0);
    const absent = rules.find((rule) => !(rule in result.rules));
    if (absent !== undefined)
      throw new InputError(`${absent} is switched off, so its adoption is not known.`);
    return adoptionOf(result, [...rules]);
  }

  async #historyWith(result: CheckResult, isSaved = false): Promise<CheckReport['history']> {
    const { history: file } = this.flags;
    if (file === undefined) return [];
    const { appendRun, isAtHomeIn, lastingNameOf, runOf } = await import('../track/history.ts');
    const { cwd } = this.io;
    const nameOf = (path: string) => lastingNameOf(path, cwd, file);
    const isAtHome = !isSaved && isAtHomeIn(result, cwd, file);
    return appendRun(resolve(cwd, file), file, runOf(result, new Date(), nameOf, isAtHome));
  }
}

function withoutAdvice(result: CheckResult): CheckResult {
  const isShown = ({ severity }: Pick<Finding, 'severity'>) => severity !== 'advice';
  const { findings, baseline } = result;
  return {
    ...result,
    findings: findings.filter(isShown),
    ...(baseline && {
      baseline: {
        known: baseline.known.filter(isShown),
        fixed: baseline.fixed.filter(isShown),
        unconfirmed: baseline.unconfirmed?.filter(isShown),
      },
    }),
  };
}
