import { Command } from 'commander';
import { formatKubeVersion, NEWEST_KNOWN_VERSION } from '../kube/versions/version.ts';
import { ACTIONS, ENGINES, type PolicyOptions } from '../policy/options.ts';
import { type Io, terminalOf } from './io.ts';
import { choice, repeatable } from './options.ts';

interface Flags extends Omit<PolicyOptions, 'rules' | 'excludeNamespaces'> {
  readonly rule?: string[];
  readonly excludeNamespace?: string[];
}

export function policyCommand(io: Io): Command {
  return new Command('policy')
    .description('print admission policies that keep errors out of a cluster')
    .addOption(choice('--action <action>', 'what a violation leads to', ACTIONS).default('warn'))
    .addOption(choice('--engine <name>', 'what enforces them', ENGINES).default('native'))
    .addOption(repeatable('--rule <id>', 'only this rule'))
    .option('--labels', 'also require name, instance and component labels, unique to a workload')
    .addOption(repeatable('--exclude-namespace <name>', 'leave it out, like the system namespaces'))
    .option(
      '--kube-version <version>',
      `the Kubernetes version in use (default: ${formatKubeVersion(NEWEST_KNOWN_VERSION)})`,
    )
    .addHelpText(
      'after',
      '\nExample: seatrial policy --action deny | kubectl apply -f -\nExit code: 0 printed, 2 bad usage.',
    )
    .action(async ({ rule, excludeNamespace, ...flags }: Flags) => {
      const { policy } = await import('../policy/policy.ts');
      const { yaml, notes } = policy({
        ...flags,
        rules: rule,
        excludeNamespaces: excludeNamespace,
      });
      io.stdout.write(yaml);
      for (const note of notes)
        io.stderr.write(`${terminalOf(io.stderr, io).wrap(note).join('\n')}\n`);
    });
}
