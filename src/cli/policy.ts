import { Command } from 'commander';
import { formatKubeVersion, NEWEST_KNOWN_VERSION } from '../kube/versions/version.ts';
import { ACTIONS, ENGINES, type PolicyOptions } from '../policy/options.ts';
import type { PolicyResult } from '../policy/policy.ts';
import { formatJson } from '../report/json.ts';
import { type Io, terminalOf } from './io.ts';
import { choice, repeatable } from './options.ts';
import { type Formats, type OutputFlags, Outputs, withOutputOptions } from './outputs.ts';

const FORMATS: Formats<PolicyResult> = {
  yaml: ({ yaml }) => yaml,
  json: ({ manifests }) => formatJson({ apiVersion: 'v1', kind: 'List', items: manifests }),
};

/** Matches a file whose first labels are those of our policies. */
const SAVED_POLICIES =
  /^(?:(?!\blabels"?:)[^]){0,9999}labels"?:[\s{"]*app\.kubernetes\.io\/managed-by"?: "?seatrial\b/;

interface Flags extends Omit<PolicyOptions, 'rules' | 'excludeNamespaces'>, OutputFlags {
  readonly rule?: string[];
  readonly excludeNamespace?: string[];
}

export function policyCommand(io: Io): Command {
  const command = new Command('policy')
    .description('print admission policies that keep errors out of a cluster')
    .addOption(choice('--action <action>', 'what a violation leads to', ACTIONS).default('warn'))
    .addOption(choice('--engine <name>', 'what enforces them', ENGINES).default('native'))
    .addOption(repeatable('--rule <id>', 'only this rule'))
    .option('--labels', 'also require name, instance and component labels, unique to a workload')
    .addOption(repeatable('--exclude-namespace <name>', 'leave it out, like the system namespaces'))
    .option(
      '--kube-version <version>',
      `the Kubernetes version in use (default: ${formatKubeVersion(NEWEST_KNOWN_VERSION)})`,
    );
  return withOutputOptions(command, FORMATS)
    .addHelpText(
      'after',
      '\nExample: seatrial policy --action deny | kubectl apply -f -\nExit code: 0 printed, 2 bad usage.',
    )
    .action(async ({ rule, excludeNamespace, ...flags }: Flags) => {
      const outputs = new Outputs(FORMATS, flags, io, [], SAVED_POLICIES);
      const { policy } = await import('../policy/policy.ts');
      const result = policy({
        ...flags,
        rules: rule,
        excludeNamespaces: excludeNamespace,
      });
      await outputs.write(() => result, []);
      for (const note of result.notes)
        io.stderr.write(`${terminalOf(io.stderr, io).wrap(note).join('\n')}\n`);
    });
}
