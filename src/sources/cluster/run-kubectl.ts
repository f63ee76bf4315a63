import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isMapping, type Mapping } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import {
  type ProgramOptions,
  type ProgramOutcome,
  runProgram,
  WITHOUT_KUBERC,
} from '../../base/program.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { withTemporaryFolder } from '../../base/temporary-folder.ts';
import { type KubeVersion, parseKubeVersion } from '../../kube/versions/version.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';

/** How the keys `credentialPluginPolicy` and `credentialPluginAllowlist` of a kuberc begin. */
const POLICY_PREFIX = 'credentialPlugin';
/** kubectl 1.34 has no such policy, and reads the usual kuberc whatever file KUBERC names. */
const HAS_POLICY_SINCE = 35;

/**
 * Runs the user's kubectl without the defaults and aliases of their kuberc, which can make a delete
 * wait for an answer or turn a change into a dry run. The same file can limit the credential
 * plugins that a kubeconfig may start, and that protection stays in force.
 * @throws InputError
 */
export async function runKubectl(
  args: readonly string[],
  options: Omit<ProgramOptions, 'env'>,
): Promise<ProgramOutcome> {
  const { cwd } = options;
  const policies = pluginPoliciesOfKuberc(cwd);
  if (policies.length === 0 || ((await kubectlVersion(cwd)) ?? Infinity) < HAS_POLICY_SINCE)
    return runProgram('kubectl', args, { ...options, env: WITHOUT_KUBERC });
  return withTemporaryFolder((folder) => {
    const kuberc = join(folder, 'kuberc');
    writeFileSync(kuberc, policies.map((each) => `---\n${JSON.stringify(each)}\n`).join(''));
    return runProgram('kubectl', args, { ...options, env: { KUBERC: kuberc } });
  });
}

export async function kubectlVersion(cwd: string): Promise<KubeVersion | undefined> {
  const args = ['version', '--client', '--output=json'];
  const client = await runProgram('kubectl', args, { cwd, env: WITHOUT_KUBERC });
  const written = client.type === 'done' ? /"gitVersion": *"([^"]*)"/.exec(client.output) : null;
  return parseKubeVersion(written?.[1] ?? '');
}

/** Finds the kuberc as `LoadKuberc` in kubectl's pkg/kuberc does, and keeps only its policy. */
function pluginPoliciesOfKuberc(cwd: string): Mapping[] {
  const named = process.env['KUBERC'];
  if (named === 'off') return [];
  const path = named ? resolve(cwd, named) : join(homedir(), '.kube', 'kuberc');
  if (!statOf(path)?.isFile()) return [];
  const file = readSourceFile(path, path);
  if (!file.text.includes(POLICY_PREFIX)) return [];
  const isKept = ([key]: [string, unknown]) =>
    key === 'apiVersion' || key === 'kind' || key.startsWith(POLICY_PREFIX);
  return splitDocuments(file)
    .map((document) => document.parse().value)
    .filter(isMapping)
    .map((preference) => Object.fromEntries(Object.entries(preference).filter(isKept)));
}
