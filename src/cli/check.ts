import { Command } from 'commander';
import { carryOut } from '../check/check.ts';
import { exitCodeOf, type FailOn } from '../check/exit-code.ts';
import { type CheckOptions, planOf, settingsFor } from '../check/options.ts';
import { formatKubeVersion, NEWEST_KNOWN_VERSION } from '../kube/version.ts';
import { formatJson } from '../report/json.ts';
import { formatProblems, formatText } from '../report/text.ts';
import { SEVERITIES } from '../rules/rule.ts';
import { type Io, terminalOf } from './io.ts';
import { choice, repeatable } from './options.ts';
import { progressLine } from './progress.ts';

interface Flags extends CheckOptions {
  readonly format: 'text' | 'json';
  readonly failOn?: FailOn;
}

export function checkCommand(io: Io, exit: (code: number) => void): Command {
  return new Command('check')
    .description('find what will fail in a deploy, drain, restart, upgrade or peak')
    .argument(
      '[path...]',
      'files, folders, charts or kustomizations; - for standard input (default: here)',
    )
    .option(
      '--kube-version <version>',
      `the Kubernetes version in use (default: ${formatKubeVersion(NEWEST_KNOWN_VERSION)})`,
    )
    .option('--target-version <version>', 'the version to be ready for (default: the one in use)')
    .option('-n, --namespace <name>', 'for charts, and for objects that name none')
    .option('--against <path-or-ref>', 'an earlier version, to find changes that will be refused')
    .option('--config <file>', 'settings (default: the nearest seatrial.yaml)')
    .option('--no-config', 'use no settings file')
    .optionsGroup('Output:')
    .option('--advice', 'also show good practice')
    .addOption(choice('--format <format>', 'what to print', ['text', 'json']).default('text'))
    .addOption(
      choice('--fail-on <severity>', 'the least that gives exit code 1; error unless set', [
        ...SEVERITIES,
        'never',
      ]),
    )
    .optionsGroup('Helm and Kustomize:')
    .addOption(repeatable('-f, --values <file>', 'a values file for each chart'))
    .addOption(repeatable('--set <key=value>', 'a value for each chart'))
    .option('--release-name <name>', 'the release to render (default: release-name)')
    .option('--allow-remote', 'let Kustomize download remote bases')
    .option('--allow-plugins', "let Kustomize run plugins, which is running the repository's code")
    .addHelpText(
      'after',
      '\nExit code: 0 passed, 1 findings at or above --fail-on, 2 bad usage or input.',
    )
    .action(async (paths: string[], flags: Flags) => exit(await runCheck(paths, flags, io)));
}

async function runCheck(paths: readonly string[], flags: Flags, io: Io): Promise<number> {
  const options = {
    ...flags,
    paths,
    cwd: io.cwd,
    stdin: io.readStdin,
    onProgress: progressLine(io.stderr),
  };
  const settings = await settingsFor(options);
  const failOn = flags.failOn ?? settings.failOn;
  const advice = flags.advice === true || flags.format === 'json' || failOn === 'advice';
  const result = await carryOut(planOf({ ...options, advice }, settings));

  const report =
    flags.format === 'json'
      ? formatJson(result)
      : formatText(result, advice, terminalOf(io.stdout, io));
  io.stdout.write(report);
  if (result.problems.length > 0) {
    io.stderr.write(
      `${report === '' ? '' : '\n'}${formatProblems(result.problems, terminalOf(io.stderr, io))}`,
    );
  }
  return exitCodeOf(result, failOn);
}
