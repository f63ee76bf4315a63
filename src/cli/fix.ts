import { Command } from 'commander';
import { exitCodeOf, type FailOn } from '../check/exit-code.ts';
import type { FixOptions } from '../fix/fix.ts';
import { formatFix, formatPatch } from '../report/fix.ts';
import { formatJson } from '../report/json.ts';
import { settingsFor } from '../workspace/options.ts';
import { failOnOption, inputsOf, withFileOptions, writeReport } from './input-options.ts';
import { type Io, terminalOf } from './io.ts';
import { choice, repeatable } from './options.ts';

interface Flags extends FixOptions {
  readonly format: 'text' | 'json';
  readonly failOn?: FailOn;
}

export function fixCommand(io: Io, exit: (code: number) => void): Command {
  const command = new Command('fix')
    .description('mend what check finds, and touch nothing else')
    .option('--diff', 'write nothing, and print a patch for git apply')
    .option('--unsafe', 'also make the fixes that have side effects, and say what those are')
    .addOption(repeatable('--rule <id>', 'only this rule, at any level'))
    .option('--advice', 'also follow good practice')
    .addOption(choice('--format <format>', 'what to print', ['text', 'json']).default('text'))
    .addOption(failOnOption());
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
  const { fixWith } = await import('../fix/fix.ts');
  const result = await fixWith(
    { ...options, advice: flags.advice === true || failOn === 'advice' },
    settings,
  );

  if (flags.format === 'json') {
    writeReport(formatJson(result), result.problems, io);
  } else if (flags.diff) {
    io.stdout.write(formatPatch(result, io.stdout.isTTY ? terminalOf(io.stdout, io) : undefined));
    const stderrOnly = { ...io, stdout: io.stderr };
    writeReport(formatFix(result, terminalOf(io.stderr, io)), result.problems, stderrOnly);
  } else {
    writeReport(formatFix(result, terminalOf(io.stdout, io)), result.problems, io);
  }
  return exitCodeOf({ ...result, findings: result.left.map(({ finding }) => finding) }, failOn);
}
