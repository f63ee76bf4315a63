import { Command } from 'commander';
import { exitCodeOf, type FailOn } from '../check/exit-code.ts';
import type { FixOptions } from '../fix/fix.ts';
import type { FixResult } from '../fix/result.ts';
import { formatFix, formatPatch } from '../report/fix.ts';
import { formatJson } from '../report/json.ts';
import { settingsFor } from '../workspace/options.ts';
import { inputsOf, withFileOptions } from './input-options.ts';
import { type Io, terminalOf } from './io.ts';
import { failOnOption, repeatable } from './options.ts';
import {
  type Formats,
  type OutputFlags,
  Outputs,
  printReport,
  withOutputOptions,
} from './outputs.ts';

const FORMATS: Formats<FixResult> = {
  text: formatFix,
  json: formatJson,
  patch: (result) => formatPatch(result, undefined),
};

interface Flags extends FixOptions, OutputFlags {
  readonly failOn?: FailOn;
}

export function fixCommand(io: Io, exit: (code: number) => void): Command {
  const command = new Command('fix')
    .description('mend what check finds, and touch nothing else')
    .option('--diff', 'write nothing, and print a patch for git apply')
    .option('--unsafe', 'also make the fixes that have side effects, and say what those are')
    .addOption(repeatable('--rule <id>', "only this rule's findings, whatever their severity"))
    .addOption(repeatable('--finding <id>', 'only this finding, by the id that check gives it'))
    .option('--advice', 'also fix what is only advice');
  withOutputOptions(command, FORMATS).addOption(failOnOption());
  return withFileOptions(
    command,
    'files, folders, charts or kustomizations; nothing outside them is edited',
  )
    .addHelpText(
      'after',
      '\nExit code: 0 passed, 1 findings at or above --fail-on are left, 2 bad usage or input.',
    )
    .action(async (paths: string[], flags: Flags) => exit(await runFix(paths, flags, io)));
}

async function runFix(paths: readonly string[], flags: Flags, io: Io): Promise<number> {
  const options = { ...flags, ...inputsOf(paths, io) };
  const settings = await settingsFor(options);
  const failOn = flags.failOn ?? settings.failOn;
  const outputs = new Outputs(FORMATS, flags, io, paths);
  const { fixWith } = await import('../fix/fix.ts');
  const result = await fixWith(
    { ...options, advice: flags.advice === true || failOn === 'advice' },
    settings,
  );

  if (flags.diff && outputs.printed === 'text') {
    io.stdout.write(formatPatch(result, io.stdout.isTTY ? terminalOf(io.stdout, io) : undefined));
    const stderrOnly = { ...io, stdout: io.stderr };
    printReport(formatFix(result, terminalOf(io.stderr, io)), result.problems, stderrOnly);
    await outputs.writeFiles(() => result);
  } else {
    await outputs.write(() => result, result.problems);
  }
  return exitCodeOf({ ...result, findings: result.left.map(({ finding }) => finding) }, failOn);
}
