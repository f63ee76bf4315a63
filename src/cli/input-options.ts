import type { Command, Option } from 'commander';
import { formatKubeVersion, NEWEST_KNOWN_VERSION } from '../kube/versions/version.ts';
import type { InputOptions } from '../workspace/options.ts';
import type { Io } from './io.ts';
import { repeatable } from './options.ts';
import { progressLine } from './progress.ts';

const NAMESPACE = 'the namespace of charts and objects that name none';

export function withClusterAddress(command: Command): Command {
  return command
    .option('--context <name>', "kubectl's context (default: the current one)")
    .option('--kubeconfig <file>', "kubectl's settings (default: its own)");
}

function sourceOption(): Option {
  const option = repeatable(
    '--source <url=dir>',
    'the checkout of another git or chart repository',
  );
  // The flag names one source, and the library's option holds them all.
  option.attributeName = () => 'sources';
  return option;
}

/** Adds the argument and options of every command that reads manifests or a cluster. */
export function withInputOptions(command: Command): Command {
  const paths = 'files, folders, charts, kustomizations or a snapshot; - for standard input';
  return withClusterAddress(
    withFileOptions(command, paths, `${NAMESPACE}; of a cluster, the only one to read`)
      .optionsGroup('Cluster:')
      .option('--cluster', 'read a live cluster through kubectl; it changes nothing'),
  );
}

export function withFileOptions(command: Command, paths: string, namespace = NAMESPACE): Command {
  return command
    .argument('[path...]', `${paths} (default: here)`)
    .optionsGroup('Input:')
    .option(
      '--kube-version <version>',
      `the Kubernetes version in use (default: what the settings or nodes say, else ${formatKubeVersion(NEWEST_KNOWN_VERSION)})`,
    )
    .option('--target-version <version>', 'the version to be ready for (default: the one in use)')
    .option('-n, --namespace <name>', namespace)
    .addOption(
      repeatable(
        '--nodes <file>',
        'Node objects, or the pools of Terraform, kOps, eksctl or Karpenter',
      ),
    )
    .option('--environment <name>', 'only what is deployed in this environment')
    .addOption(sourceOption())
    .option('--pull', 'read images from their registries, through crane, skopeo, docker or podman')
    .option('--config <file>', 'settings (default: the nearest seatrial.yaml)')
    .option('--no-config', 'use no settings file')
    .optionsGroup('Helm and Kustomize:')
    .addOption(repeatable('-f, --values <file>', 'a values file for each chart'))
    .addOption(repeatable('--set <key=value>', 'a value for each chart'))
    .option('--release-name <name>', 'the release to render (default: release-name)')
    .option('--allow-remote', 'fetch charts, dependencies, git sources and remote bases')
    .option('--allow-plugins', "let Kustomize and helmfile run the repository's code");
}

/** Returns the input options that come from the process rather than from flags. */
export function inputsOf(paths: readonly string[], io: Io): InputOptions {
  return { paths, cwd: io.cwd, stdin: io.readStdin, onProgress: progressLine(io.stderr) };
}
