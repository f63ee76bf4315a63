import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { compareText } from '../base/collections.ts';
import { isInside, nameFrom, repositoryOf, upFrom } from '../base/paths.ts';
import { InputError } from '../base/problem.ts';
import { type FileWrite, writeAtomically, WriteError } from '../base/write-atomically.ts';
import { resultOf } from '../check/check.ts';
import { ruleNamed } from '../rules/catalogue.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { configOf, type InputOptions, type RunConfig, settingsFor } from '../workspace/options.ts';
import type { Settings } from '../workspace/settings/settings.ts';
import { encodeLike } from './encode.ts';
import { FixRun } from './fix-run.ts';
import type { TrackedFinding } from './indexed-analysis.ts';
import { fixedOf, leftOf } from './outcome.ts';
import { patchOf } from './patch.ts';
import type { FixResult } from './result.ts';

export interface FixOptions extends Omit<
  InputOptions,
  'stdin' | 'cluster' | 'context' | 'kubeconfig'
> {
  /** Also make the fixes that have side effects. Default: false. */
  readonly unsafe?: boolean;
  /** Write nothing. The result has the patches either way. Default: false. */
  readonly diff?: boolean;
  /** Fix only these rules, whatever their severity. Default: all. */
  readonly rule?: string | readonly string[];
  /** Fix only the findings with these ids, which `check` gives, whatever their severity. Default: all. */
  readonly finding?: string | readonly string[];
  /** Also follow advice. Default: false. */
  readonly advice?: boolean;
}

/**
 * Fixes what `check` finds, with the smallest possible edits. Each fix is checked in memory before
 * anything is written.
 *
 * @throws InputError
 * @example
 * const { fixed, left } = await fix({ paths: ['k8s'], rule: 'removed-api' });
 */
export async function fix(options: FixOptions = {}): Promise<FixResult> {
  return fixWith(options, await settingsFor(options));
}

export async function fixWith(options: FixOptions, settings: Settings): Promise<FixResult> {
  const rules = [options.rule ?? []].flat().map(ruleNamed);
  const config = configForFix(options, settings);
  const run = await FixRun.start(config);
  const named = run.named([options.finding ?? []].flat());
  const isAskedFor = (finding: TrackedFinding) =>
    rules.length > 0 || named
      ? rules.includes(finding.rule) || named?.(finding) === true
      : options.advice === true || finding.severity !== 'advice';
  const { counted, others } = await run.fix(isAskedFor, options.unsafe === true);
  const { files, outcome } = run;

  const writes = [...outcome.drafts]
    .map(([name, text]) => {
      const { path, bytes } = files.originalOf(name);
      const content = bytes ? encodeLike(bytes, text) : Buffer.from(text);
      return { name, path, expected: bytes ?? ('no file' as const), content };
    })
    .toSorted((a, b) => compareText(a.name, b.name));
  if (!options.diff) await writeTogether(writes);

  const patchFolder = patchFolderFor(writes, realpathSync(config.load.cwd));
  return {
    version: 1,
    written: !options.diff,
    fixed: outcome.applied.map(fixedOf),
    findingsFixed: counted.size,
    otherFindingsFixed: others,
    left: leftOf(outcome.latest.findings.filter(isAskedFor), outcome),
    files: writes.map(({ name, path, expected, content }) => ({
      file: name,
      patch: patchOf(
        nameFrom(patchFolder, path),
        expected === 'no file' ? undefined : expected,
        content,
      ),
    })),
    // A run that mended a Dockerfile has done its work, although it found no workload.
    problems: resultOf(outcome.latest.analysis).problems.filter(
      ({ code }) => code !== 'nothing-checked' || writes.length === 0,
    ),
  };
}

function configForFix(options: FixOptions, settings: Settings): RunConfig {
  if (options.paths?.includes(STDIN_PATH))
    throw new InputError('fix edits files, and cannot edit standard input. Give it their paths.');
  return configOf(options, settings);
}

/** Patch paths are relative to the repository, as in git, or else to `cwd` if that holds them. */
function patchFolderFor(writes: readonly FileWrite[], cwd: string): string {
  const holdsAll = (folder: string) => writes.every(({ path }) => isInside(folder, path));
  const first = dirname(writes[0]?.path ?? cwd);
  return [repositoryOf(first) ?? cwd, ...upFrom(first)].find(holdsAll) ?? cwd;
}

/** One fix can span several files, so they are written together. */
async function writeTogether(writes: readonly FileWrite[]): Promise<void> {
  try {
    await writeAtomically(...writes);
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    const advice = error.isPartlyDone ? 'Run this again for what is left.' : 'No file was changed.';
    throw new InputError(`${error.message} ${advice}`, error.location);
  }
}
