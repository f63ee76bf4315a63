import { Command } from 'commander';
import { InputError } from '../base/problem.ts';
import { EXIT } from '../check/exit-code.ts';
import type { MigrateOptions } from '../migrate/options.ts';
import type { MigrationResult } from '../migrate/result.ts';
import { formatJson } from '../report/json.ts';
import { formatMigrationOutcome, formatMigrationPlan } from '../report/migration.ts';
import { printable } from '../report/terminal.ts';
import { confirm, INTERRUPTED } from './confirm.ts';
import { withClusterAddress } from './input-options.ts';
import { type Io, terminalOf } from './io.ts';
import { duration, repeatable } from './options.ts';
import { type Formats, type OutputFlags, Outputs, withOutputOptions } from './outputs.ts';

const FORMATS: Formats<MigrationResult> = {
  text: (result, terminal) =>
    `${formatMigrationPlan(result, terminal)}\n${formatMigrationOutcome(result, terminal)}`,
  json: formatJson,
};

/** A saved plan holds the objects that it would apply. */
const SAVED_RESULT = /^\{\s*"version": 1,(?!\s*"baseline")/;

interface Flags extends Omit<MigrateOptions, 'workload'>, OutputFlags {
  readonly label?: readonly string[];
  readonly removeLabel?: readonly string[];
  readonly timeout?: number;
  readonly settle?: number;
  readonly yes?: boolean;
}

export function migrateCommand(io: Io, exit: (code: number) => void): Command {
  const command = new Command('migrate')
    .description("change a live workload's labels and selector without downtime")
    .argument('<kind/name>', 'a Deployment, StatefulSet or DaemonSet');
  withOutputOptions(command, FORMATS)
    .optionsGroup('What to change:')
    .addOption(repeatable('--label <key=value>', 'a label for its pods and its selector'))
    .addOption(repeatable('--remove-label <key>', 'a label to take out of both'))
    .option('--to <path>', 'take the labels from these corrected manifests, chart or overlay')
    .addOption(repeatable('-f, --values <file>', 'a values file for that chart'))
    .addOption(repeatable('--set <key=value>', 'a value for that chart'))
    .optionsGroup('Side by side, instead of in place:')
    .option('--side-by-side', 'bring up the workload of --to beside it, and then remove it')
    .option('--name <name>', 'the name of the new workload')
    .option('--release-name <name>', 'the new Helm release')
    .option('--url <url>', 'an address that must answer after each change of route')
    .addOption(
      duration(
        '--settle <time>',
        'how long proxies get to follow a change of route (default: 15s)',
        's',
      ),
    )
    .optionsGroup('Acting:')
    .option('--apply', 'carry the plan out, or resume it; without this, nothing is changed')
    .option('--rollback', 'undo a migration that has not finished')
    .option('-y, --yes', 'do not ask')
    .option('--allow-downtime', 'go ahead although a rollout leaves it with no pod for a moment')
    .addOption(
      duration('--timeout <time>', 'the longest wait for any one thing (default: 600s)', 's'),
    )
    .optionsGroup('Cluster:')
    .option('-n, --namespace <name>', "the workload's namespace (default: the context's)");
  return withClusterAddress(command)
    .addHelpText(
      'after',
      '\nExit code: 0 planned or done, 1 refused or stopped halfway, 2 bad usage or input.',
    )
    .action(async (workload: string, flags: Flags) => exit(await runMigrate(workload, flags, io)));
}

async function runMigrate(workload: string, flags: Flags, io: Io): Promise<number> {
  const { migrate } = await import('../migrate/migrate.ts');
  const outputs = new Outputs(FORMATS, flags, io, [flags.to, flags.kubeconfig], SAVED_RESULT);
  const isText = outputs.printed === 'text';
  const stopping = new AbortController();
  let interruption: ReturnType<NonNullable<Io['onInterrupt']>> | undefined;
  try {
    const result = await migrate({
      ...flags,
      ...labelsIn(flags),
      workload,
      cwd: io.cwd,
      timeoutSeconds: flags.timeout,
      settleSeconds: flags.settle,
      signal: stopping.signal,
      async confirm(question, plan) {
        const output = isText ? io.stdout : io.stderr;
        output.write(`${formatMigrationPlan(plan, terminalOf(output, io))}\n`);
        const isAgreed = await confirm(question, flags.yes === true, io);
        // Nothing has been changed before this point, so Ctrl-C may simply end the process.
        interruption = io.onInterrupt?.();
        interruption?.signal.addEventListener('abort', () => stopping.abort());
        return isAgreed;
      },
      onStep: ({ number, total, title, isUndo }) =>
        io.stderr.write(
          `${isUndo ? 'Undoing step' : 'Step'} ${number} of ${total}: ${printable(title)}\n`,
        ),
    });
    const wasPlanShown =
      (flags.apply ?? flags.rollback) && /^(stopped|migrated|rolled-back)$/.test(result.outcome);
    if (isText && wasPlanShown) {
      io.stdout.write(formatMigrationOutcome(result, terminalOf(io.stdout, io)));
      await outputs.writeFiles(() => result);
    } else {
      await outputs.write(() => result, []);
    }
    if (stopping.signal.aborted) return INTERRUPTED;
    return result.outcome === 'refused' || result.outcome === 'stopped' ? EXIT.failed : EXIT.passed;
  } catch (error) {
    if (stopping.signal.aborted) return INTERRUPTED;
    throw error;
  } finally {
    interruption?.release();
  }
}

/** Parses the label flags. As in `kubectl label`, KEY- removes a label. */
function labelsIn(flags: Flags): Pick<MigrateOptions, 'labels' | 'removeLabels'> {
  const { label = [], removeLabel = [] } = flags;
  const written = label.flatMap((each) => each.split(','));
  const isRemoval = (each: string) => /^[^=]+-$/.test(each);
  const pairs = written
    .filter((each) => !isRemoval(each))
    .map((each) => {
      const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(each) ?? [];
      if (key === undefined) throw new InputError(`Write the label "${each}" as KEY=VALUE.`);
      return [key, value] as const;
    });
  return {
    labels: Object.fromEntries(pairs),
    removeLabels: [...removeLabel, ...written.filter(isRemoval).map((each) => each.slice(0, -1))],
  };
}
