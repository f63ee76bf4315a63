import { Command } from 'commander';
import { checkAndConfirm } from '../fix/confirmed-check.ts';
import { type CheckOptions, settingsFor } from '../workspace/options.ts';
import { repositoriesIn, sharedSettingsFor } from '../workspace/repositories.ts';
import { fixArgumentsFor } from './fix-arguments.ts';
import { inputsOf, withInputOptions } from './input-options.ts';
import type { Io } from './io.ts';
import { refuseWithNewOnly, Reporter, type ReportFlags, withReportOptions } from './reporter.ts';

type Flags = CheckOptions & ReportFlags;

export function checkCommand(io: Io, exit: (code: number) => void): Command {
  const command = new Command('check')
    .description('find what will fail in a deploy, drain, restart, upgrade or peak')
    .option(
      '--against <path-or-ref>',
      'compare with an earlier version, and say what the change will do',
    )
    .option('--new-only', 'with --against: report only what is new or worse')
    .option('--no-confirm-fixes', 'save time: do not try the fixes before counting them');
  withReportOptions(command)
    .optionsGroup('A fleet:')
    .option(
      '--owner-label <key>',
      "the label that names a workload's owner (default: team, or owner)",
    )
    .option('--repository <name>', "this repository's name, for when results are merged");
  return withInputOptions(command).action(async (paths: string[], flags: Flags) =>
    exit(await runCheck(paths, flags, io)),
  );
}

async function runCheck(paths: readonly string[], flags: Flags, io: Io): Promise<number> {
  if (flags.newOnly) refuseWithNewOnly(flags);
  const options = { ...flags, ...inputsOf(paths, io) };
  // With several repositories, no single one's settings may decide what fails the run.
  const isFleet = repositoriesIn(options).length > 1;
  const settings = await (isFleet ? sharedSettingsFor(options) : settingsFor(options));
  const reporter = new Reporter({ failOn: settings.failOn, ...flags }, io, paths);
  const result = await checkAndConfirm(
    { ...options, advice: reporter.needsAdvice },
    reporter.shownFixes,
  );
  return reporter.report(result, { fixArgumentsOf: fixArgumentsFor(options) });
}
