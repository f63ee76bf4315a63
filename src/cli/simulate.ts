import { Command } from 'commander';
import {
  exitCodeOfSimulation,
  SIMULATION_LEVELS,
  type SimulationFailOn,
} from '../check/exit-code.ts';
import type { SimulateOptions } from '../check/simulate.ts';
import { PROVIDERS } from '../kube/node-pool.ts';
import { formatJson } from '../report/json.ts';
import { inputsOf, withInputOptions, writeReport } from './input-options.ts';
import { type Io, terminalOf } from './io.ts';
import { choice, repeatable, wholeNumber } from './options.ts';

interface Flags extends Omit<SimulateOptions, 'operation'> {
  readonly format: 'text' | 'json';
  readonly failOn: SimulationFailOn;
}

export function simulateCommand(io: Io, exit: (code: number) => void): Command {
  const parent = new Command('simulate').description(
    'rehearse a drain, deploy, restart or upgrade on a model of Kubernetes',
  );

  function add(
    operation: SimulateOptions['operation'],
    description: string,
    withOwnOptions: (command: Command) => Command,
  ): void {
    const command = withOwnOptions(new Command(operation).description(description))
      .addOption(choice('--format <format>', 'what to print', ['text', 'json']).default('text'))
      .addOption(
        choice('--fail-on <result>', 'the least that gives exit code 1', SIMULATION_LEVELS).default(
          'blocked',
        ),
      );
    withInputOptions(command)
      .addHelpText(
        'after',
        '\nExit code: 1 it is sure to be blocked, or reaches --fail-on; 2 bad usage or\ninput; otherwise 0.',
      )
      .action(async (paths: string[], flags: Flags) =>
        exit(await runSimulation({ ...flags, ...inputsOf(paths, io), operation }, io)),
      );
    parent.addCommand(command);
  }

  add('drain', 'empty nodes, as kubectl drain does', withNodeChoice);
  add('deploy', 'roll out a new version of a workload', (command) =>
    command
      .option('-w, --workload <kind/name>', 'what to roll out, unless there is only one')
      .addOption(wholeNumber('--replicas <count>', 'try another size', 5000))
      .addOption(
        wholeNumber(
          '--cpu <percent>',
          'show what its autoscaler does at this CPU utilisation',
          100_000,
        ),
      ),
  );
  add('restart', 'reboot nodes without a drain; with none chosen, the whole cluster', (command) =>
    withNodeChoice(command).option(
      '--without-beta-labels',
      'admit pods while beta.kubernetes.io/os and /arch are missing',
    ),
  );
  add('upgrade', 'replace every node, as a provider does', (command) =>
    command
      .addOption(
        choice(
          '--provider <name>',
          "whose surge and time limits (default: what the nodes' labels show, else eks)",
          PROVIDERS,
        ),
      )
      .option('--pool <name>', 'the pool to roll (default: each in turn)'),
  );
  return parent;
}

function withNodeChoice(command: Command): Command {
  return command
    .addOption(repeatable('--node <name>', 'a node'))
    .option('-l, --selector <labels>', 'the nodes with these labels')
    .option('--zone <name>', 'the nodes in this zone');
}

async function runSimulation(options: SimulateOptions & Flags, io: Io): Promise<number> {
  const [{ simulate }, { formatSimulation }] = await Promise.all([
    import('../check/simulate.ts'),
    import('../report/simulation.ts'),
  ]);
  const result = await simulate(options);
  writeReport(
    options.format === 'json'
      ? formatJson(result)
      : formatSimulation(result, terminalOf(io.stdout, io)),
    result.problems,
    io,
  );
  return exitCodeOfSimulation(result, options.failOn);
}
