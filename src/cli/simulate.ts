import { Command } from 'commander';
import { PROVIDERS } from '../kube/nodes/node-pool.ts';
import { formatJson } from '../report/json.ts';
import {
  DEFAULT_SIMULATION_LEVEL,
  exitCodeOfSimulation,
  SIMULATION_LEVELS,
  type SimulationFailOn,
} from '../simulate/exit-code.ts';
import type { SimulationResult } from '../simulate/result.ts';
import type { SimulateOptions } from '../simulate/simulate.ts';
import { inputsOf, withInputOptions } from './input-options.ts';
import type { Io } from './io.ts';
import { choice, repeatable, wholeNumber } from './options.ts';
import { type Formats, type OutputFlags, Outputs, withOutputOptions } from './outputs.ts';

const FORMATS: Formats<SimulationResult> = {
  text: async (result, terminal) =>
    (await import('../report/simulation.ts')).formatSimulation(result, terminal),
  json: formatJson,
  html: async (result) =>
    (await import('../report/html/simulation.ts')).formatSimulationHtml(result),
};

interface Flags extends Omit<SimulateOptions, 'operation'>, OutputFlags {
  readonly failOn: SimulationFailOn;
}

export function simulateCommand(io: Io, exit: (code: number) => void): Command {
  const parent = new Command('simulate').description(
    'rehearse a drain, deploy, restart, upgrade or outage on a model of Kubernetes',
  );

  function add(
    operation: SimulateOptions['operation'],
    description: string,
    withOwnOptions: (command: Command) => Command,
  ): void {
    const command = withOutputOptions(
      withOwnOptions(new Command(operation).description(description)),
      FORMATS,
    ).addOption(
      choice(
        '--fail-on <result>',
        'the mildest result that gives exit code 1',
        SIMULATION_LEVELS,
      ).default(DEFAULT_SIMULATION_LEVEL),
    );
    withInputOptions(command)
      .addHelpText(
        'after',
        '\nExit code: 0 passed, 1 a result at or above --fail-on, 2 bad usage or input.',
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
      .addOption(wholeNumber('--replicas <count>', 'try this number of replicas', [0, 5000]))
      .addOption(
        wholeNumber(
          '--cpu <percent>',
          'show what its autoscaler does at this CPU utilisation',
          [0, 100_000],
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
        choice('--provider <name>', 'who replaces the nodes', PROVIDERS).default(
          undefined,
          "what the nodes' labels show, else eks",
        ),
      )
      .option('--pool <name>', 'the pool to roll (default: each in turn)'),
  );
  add('outage', 'lose nodes for good, with no eviction; with none chosen, each zone', (command) =>
    withNodeChoice(command)
      .option('--spot', 'the spot and preemptible nodes')
      .option('--delete-nodes', 'the Node objects go too, as when a cloud removes the machines'),
  );
  return parent;
}

function withNodeChoice(command: Command): Command {
  return command
    .addOption(repeatable('--node <name>', 'the node of this name'))
    .option('-l, --selector <labels>', 'the nodes with these labels')
    .option('--zone <name>', 'the nodes in this zone');
}

async function runSimulation(options: SimulateOptions & Flags, io: Io): Promise<number> {
  const outputs = new Outputs(FORMATS, options, io, options.paths ?? []);
  const { simulate } = await import('../simulate/simulate.ts');
  const result = await simulate(options);
  await outputs.write(() => result, result.problems);
  return exitCodeOfSimulation(result, options.failOn);
}
