import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { childOf } from '../base/field.ts';
import { InputError, isOutOfSpace, problemOf, reasonOf } from '../base/problem.ts';
import { EXIT } from '../check/exit-code.ts';
import { formatProblems } from '../report/problems.ts';
import { checkCommand } from './check.ts';
import { completionsCommand } from './completions.ts';
import { drillCommand } from './drill.ts';
import { explainCommand } from './explain.ts';
import { fixCommand } from './fix.ts';
import { type Io, terminalOf } from './io.ts';
import { migrateCommand } from './migrate.ts';
import { describeOption } from './options.ts';
import { PipedValues } from './piped-values.ts';
import { policyCommand } from './policy.ts';
import { reportCommand } from './report.ts';
import { simulateCommand } from './simulate.ts';
import { snapshotCommand } from './snapshot.ts';

/** Runs one command line, and returns its exit code. */
export async function main(args: readonly string[], io: Io): Promise<number> {
  let exitCode: number = EXIT.passed;
  const program = new Command('seatrial')
    .description(
      'Will your Kubernetes workloads survive a deploy, a drain, a restart, an upgrade and a peak?',
    )
    .version(ownVersion(), '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', 'print the help of a command')
    .configureHelp({ optionDescription: describeOption })
    .exitOverride()
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
      outputError: (text, write) =>
        write(
          formatProblems([{ message: text.replace(/^error: /, '') }], terminalOf(io.stderr, io)),
        ),
    });
  const exit = (code: number) => (exitCode = code);
  const makers = new Map<string | undefined, () => Command>([
    ['check', () => checkCommand(io, exit)],
    ['report', () => reportCommand(io, exit)],
    ['explain', () => explainCommand(io)],
    ['fix', () => fixCommand(io, exit)],
    ['simulate', () => simulateCommand(io, exit)],
    ['snapshot', () => snapshotCommand(io)],
    ['drill', () => drillCommand(io, exit)],
    ['migrate', () => migrateCommand(io, exit)],
    ['policy', () => policyCommand(io)],
  ]);
  // Only help, completions and a misspelt name need every command, and making them all slows each start.
  const named = makers.get(args[0]);
  const commands = named
    ? [named()]
    : [...[...makers.values()].map((make) => make()), completionsCommand(io, program)];
  for (const command of commands) {
    for (const each of [command, ...command.commands]) each.copyInheritedSettings(program);
    program.addCommand(command);
  }

  const pipedValues = new PipedValues(io);
  program.hook('preAction', (_program, command) => pipedValues.saveFor(command));
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.passed : EXIT.badInput;
    const bug = `seatrial failed, which is a bug: ${String(error)}. SEATRIAL_DEBUG=1 shows where.`;
    const message = isOutOfSpace(error) ? `Cannot write a file: ${reasonOf(error)}.` : bug;
    const problem = error instanceof InputError ? problemOf(error) : { message };
    io.stderr.write(formatProblems([problem], terminalOf(io.stderr, io)));
    if (io.env['SEATRIAL_DEBUG'] && error instanceof Error) io.stderr.write(`${error.stack}\n`);
    return EXIT.badInput;
  } finally {
    await pipedValues.remove();
  }
}

function ownVersion(): string {
  const packageJson = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  return String(childOf(JSON.parse(packageJson), 'version'));
}
