import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { CheckResult, Finding } from '../../src/check/result.ts';
import { main } from '../../src/cli/main.ts';
import { formatLocation } from '../../src/report/terminal.ts';
import { manifests } from './manifests.ts';

/** Writes files into a folder that lasts as long as the test. */
export function project(files: Record<string, string | Uint8Array>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'seatrial-test-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  write(root, files);
  return root;
}

export function write(root: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

interface Surroundings {
  stdin?: string | Uint8Array;
  env?: Record<string, string>;
}

/** Runs a command line in this process. */
export async function seatrial(
  cwd: string,
  args: string[],
  { stdin = '', env = {} }: Surroundings = {},
) {
  const result = { code: -1, stdout: '', stderr: '' };
  result.code = await main(args, {
    cwd,
    env,
    stdout: { write: (text) => (result.stdout += text) },
    stderr: { write: (text) => (result.stderr += text) },
    readStdin: async () => Buffer.from(stdin),
  });
  return result;
}

/**
 * Runs `check --format json`, without the time that trying fixes takes. What most tests compare
 * comes as lines of text, without advice.
 */
export async function checked(cwd: string, args: string[] = [], surroundings?: Surroundings) {
  const run = await seatrial(
    cwd,
    ['check', '--format', 'json', '--no-confirm-fixes', ...args],
    surroundings,
  );
  if (run.stdout === '') throw new Error(`check gave no result:\n${run.stderr}`);
  const result: CheckResult = JSON.parse(run.stdout);
  const findings = result.findings.filter(({ severity }) => severity !== 'advice');
  return {
    ...run,
    result,
    findings,
    found: findings.map(({ severity, rule }) => `${severity} ${rule}`),
    workloads: result.workloads.map(({ unit, kind, name }) => `${unit}: ${kind}/${name}`),
    problems: result.problems.map(({ location, message }) =>
      location ? `${formatLocation(location)}: ${message}` : message,
    ),
    unseen: result.unseen.map(({ subject }) => subject),
  };
}

/** Each place that a finding points at, as its file and the text that is on that line. */
export function linesOf(root: string, { location, related }: Finding) {
  return [location, ...related.map((each) => each.location)].map(({ file, line }) =>
    line === undefined
      ? file
      : `${file}: ${readFileSync(resolve(root, file), 'utf8').split('\n')[line - 1].trim()}`,
  );
}

/** Until the test ends, programs are looked for in these folders alone. */
export function usePath(...folders: string[]) {
  vi.stubEnv('PATH', folders.join(delimiter));
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Two replicas and nothing above advice. */
export const deployment = (name = 'web') =>
  manifests(`{ kind: Deployment, metadata: { name: ${name} }, spec: { replicas: 2 } }`);

/** For `deployment`: 1 lets a drain through, and 2 blocks it. */
export const budget = (minAvailable: number | string, name = 'web') =>
  manifests(
    `{ kind: PodDisruptionBudget, metadata: { name: ${name} }, spec: { minAvailable: ${minAvailable} } }`,
  );

export const sound = (name = 'web') => `${deployment(name)}---\n${budget(1, name)}`;

/** Its one finding above advice is `BLOCKED`. */
export const blocked = (name = 'web') => `${deployment(name)}---\n${budget(2, name)}`;
export const BLOCKED = 'error budget-allows-nothing';

/** The Chart.yaml of a chart that is named after its folder. */
export const chart = (folder: string, more = '') => ({
  [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${basename(folder)}\nversion: 1.0.0\n${more}`,
});
