import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { compareText } from '../base/collections.ts';
import { isInside, nameFrom, repositoryOf, upFrom } from '../base/paths.ts';
import { InputError } from '../base/problem.ts';
import { writeAtomically, WriteError } from '../base/write-atomically.ts';
import { resultOf } from '../check/check.ts';
import { analyse } from '../check/examine.ts';
import { ruleNamed } from '../rules/catalogue.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { SOURCES } from '../sources/registry.ts';
import { configOf, type InputOptions, type RunConfig, settingsFor } from '../workspace/options.ts';
import type { Settings } from '../workspace/settings/settings.ts';
import { encodeLike } from './encode.ts';
import { FixableFiles, type Original } from './files.ts';
import { applyFixes } from './fix-loop.ts';
import { fixedOf, leftOf } from './outcome.ts';
import { patchOf } from './patch.ts';
import type { FixResult } from './result.ts';
import type { Found } from './survey.ts';

export interface FixOptions extends Omit<
  InputOptions,
  'stdin' | 'cluster' | 'context' | 'kubeconfig'
> {
  /** Also make the fixes that have side effects. Default: false. */
  readonly unsafe?: boolean;
  /** Write nothing. The result has the patches either way. Default: false. */
  readonly diff?: boolean;
  /** Only these rules, at any level. Default: all. */
  readonly rule?: string | readonly string[];
  /** Also follow advice. Default: false. */
  readonly advice?: boolean;
}

interface Revision extends Original {
  readonly revised: Buffer;
}

/**
 * Mends what `check` finds, with the smallest edits that do it. Each fix is checked in memory before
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
  const plan = planFor(options, settings);
  const files = new FixableFiles(plan);
  const isAskedFor = ({ rule, severity }: Found) =>
    rules.length > 0 ? rules.includes(rule) : options.advice === true || severity !== 'advice';

  const mended = await applyFixes({
    async analyse(drafts) {
      const examination = await analyse(files.configWith(drafts));
      const problems = [...examination.workspace.problems, ...examination.inspection.problems];
      return { ...examination, problems };
    },
    filesWith: (drafts) => files.filesWith(drafts),
    editors: await Promise.all(SOURCES.flatMap((source) => source.loadEditor?.() ?? [])),
    isWanted: (found) => isAskedFor(found) && (found.safety === 'safe' || options.unsafe === true),
  });

  const revisions = [...mended.drafts]
    .map(([name, text]): Revision => {
      const original = files.originalOf(name);
      return { ...original, revised: encodeLike(original.bytes, text) };
    })
    .toSorted((a, b) => compareText(a.name, b.name));
  if (!options.diff) await writeRevisions(revisions);

  const top = patchFolderFor(revisions, realpathSync(plan.load.cwd));
  return {
    version: 1,
    written: !options.diff,
    fixed: mended.applied.map(fixedOf),
    left: leftOf(mended.survey.found.filter(isAskedFor), mended),
    files: revisions.map(({ name, path, bytes, revised }) => ({
      file: name,
      patch: patchOf(nameFrom(top, path), bytes, revised),
    })),
    problems: resultOf(mended.survey.state).problems,
  };
}

function planFor(options: FixOptions, settings: Settings): RunConfig {
  if (options.paths?.includes(STDIN_PATH))
    throw new InputError('fix edits files, and cannot edit standard input. Give it their paths.');
  // Advice is always looked for, since a fix must not bring on the advice that would undo it.
  const plan = configOf({ ...options, advice: true }, settings);
  return { ...plan, load: { ...plan.load, secondRelease: false, renders: new Map() } };
}

/** As for `git diff`, the top of the repository. Outside one it is the working folder, if that holds them. */
function patchFolderFor(revisions: readonly Revision[], cwd: string): string {
  const holdsAll = (folder: string) => revisions.every(({ path }) => isInside(folder, path));
  const first = dirname(revisions[0]?.path ?? cwd);
  return [repositoryOf(first) ?? cwd, ...upFrom(first)].find(holdsAll) ?? cwd;
}

/** One fix can span several files, so they are written together. */
async function writeRevisions(revisions: readonly Revision[]): Promise<void> {
  try {
    await writeAtomically(
      ...revisions.map(({ path, name, bytes, revised }) => ({
        path,
        name,
        content: revised,
        expected: bytes,
      })),
    );
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    const state = error.isPartlyDone ? 'Run this again for what is left.' : 'No file was changed.';
    throw new InputError(`${error.message} ${state}`, error.location);
  }
}
