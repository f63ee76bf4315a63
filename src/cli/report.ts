import { Command } from 'commander';
import type { Io } from './io.ts';
import { Reporter, type ReportFlags, withReportOptions } from './reporter.ts';

export function reportCommand(io: Io, exit: (code: number) => void): Command {
  const command = new Command('report')
    .description('make one report of saved results, as from many repositories')
    .argument('<file...>', 'what `check --format json` printed');
  return withReportOptions(command, 'error').action(async (files: string[], flags: ReportFlags) => {
    const reporter = new Reporter(flags, io, files);
    const { readResults } = await import('../track/saved-results.ts');
    exit(await reporter.report(readResults(files, io.cwd), { isSaved: true }));
  });
}
