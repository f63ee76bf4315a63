import { mkdir, open, readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { z } from 'zod';
import { append, groupBy, unique } from '../base/collections.ts';
import { isStream, portableRelative, repositoryOf, statOf } from '../base/paths.ts';
import { InputError, unwritable } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { tally } from '../check/result-schema.ts';
import type { CheckResult, Finding } from '../check/result.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { adoptionOf, totalOf } from './adoption.ts';
import { sightOf, sightSchema } from './sight.ts';
import { parseStored } from './stored.ts';

const counts = z.object({ workloads: z.int(), errors: z.int(), warnings: z.int() });

/** One line of a history file. */
export const runSchema = counts
  .extend({
    version: z.literal(1),
    at: z.iso.datetime({ offset: true }),
    /** The number of problems. A run that has any saw too little, so its counts are too low. */
    problems: z.int(),
    rules: z.record(z.string(), tally),
    /** Each owner's counts. `failing` has the number of their workloads that each rule fires on. */
    owners: z.record(z.string(), counts.extend({ failing: z.record(z.string(), z.int()) })),
    /** Older lines lack it. */
    sight: sightSchema.optional(),
  })
  .meta({ title: 'seatrial check --history, one line' });

export type Run = z.infer<typeof runSchema>;

const LINE_START = '{"version":';

/** Names a checked path so that it is the same from any working folder and in any checkout. */
export function lastingNameOf(path: string, cwd: string, historyFile: string): string {
  const absolute = resolve(cwd, path);
  const top = repositoryOf(cwd) ?? dirname(resolve(cwd, historyFile));
  return portableRelative(top, absolute) || '.';
}

/** Whether a check that has just run read only the repository that holds the history file. */
export function isAtHomeIn({ runs = [] }: CheckResult, cwd: string, historyFile: string): boolean {
  const home = repositoryOf(dirname(resolve(cwd, historyFile)));
  const paths = runs.flatMap((run) => run.paths);
  return (
    home !== undefined &&
    runs.length === 1 &&
    paths.length > 0 &&
    paths.every((path) => path !== STDIN_PATH && repositoryOf(resolve(cwd, path)) === home)
  );
}

export function runOf(
  result: CheckResult,
  at: Date,
  nameOf = (path: string) => path,
  isAtHome = false,
): Run {
  const findings = [...result.findings, ...(result.baseline?.known ?? [])];
  const findingsByOwner = new Map<string, Finding[]>();
  for (const finding of findings)
    for (const owner of finding.owners) append(findingsByOwner, owner, finding);
  const workloadsByOwner = groupBy(result.workloads, ({ owner }) => owner);
  const owners = unique([...workloadsByOwner.keys(), ...findingsByOwner.keys()]).map((owner) => {
    const workloads = workloadsByOwner.get(owner) ?? [];
    const failingRules = workloads.flatMap((each) => each.failing);
    const byRule = [...groupBy(failingRules, (rule) => rule)];
    const failing = Object.fromEntries(byRule.map(([rule, { length }]) => [rule, length]));
    const findingCounts = countsOf(findingsByOwner.get(owner) ?? []);
    return [owner, { workloads: workloads.length, ...findingCounts, failing }];
  });
  const rules = adoptionOf(result)
    .filter((each) => totalOf(each) > 0)
    .map(({ rule, complying, failing, unseen }) => [rule, { complying, failing, unseen }]);
  return {
    version: 1,
    at: at.toISOString(),
    workloads: result.workloads.length,
    ...countsOf(findings),
    problems: result.problems.length,
    rules: Object.fromEntries(rules),
    owners: Object.fromEntries(owners),
    sight: { ...sightOf(result, nameOf), ...(isAtHome && { isAtHome }) },
  };
}

function countsOf(findings: readonly Finding[]) {
  const count = (level: string) => findings.filter(({ severity }) => severity === level).length;
  return { errors: count('error'), warnings: count('warning') };
}

/**
 * Appends a run as one line, in one write. Existing lines are never rewritten, so an
 * interruption can cost only its own line.
 * @returns Every run so far, oldest first.
 * @throws InputError
 */
export async function appendRun(path: string, name: string, run: Run): Promise<Run[]> {
  const text = statOf(path) && !isStream(path) ? readSourceFile(path, name).text : '';
  const earlier = runsIn(text, name);
  if (text !== '' && (getBOMEncoding(await readFile(path)) ?? 'utf-8') !== 'utf-8')
    throw new InputError(
      'This history was saved as UTF-16. Save it as UTF-8, so that it can be added to.',
      { file: name },
    );
  try {
    await mkdir(dirname(path), { recursive: true });
    const separator = text === '' || text.endsWith('\n') ? '' : '\n';
    const handle = await open(path, 'a');
    try {
      // Unlike `write`, this does not take a short write to a full disk for a whole one.
      await handle.appendFile(`${separator}${JSON.stringify(run)}\n`);
      await handle.sync();
    } finally {
      await handle.close();
    }
  } catch (error) {
    throw unwritable(name, error);
  }
  return [...earlier, run].toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

function runsIn(text: string, file: string): Run[] {
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    // A crash can leave zeros where the end of a file was to be.
    const line = written.replaceAll('\0', '').trim();
    return line === '' || isCutShort(line)
      ? []
      : parseStored(line, runSchema, 'a history', { file, line: index + 1 });
  });
}

function isCutShort(line: string): boolean {
  // A lone brace may begin any JSON file, and we must not append to such a file.
  if (!line.startsWith(LINE_START)) return line.length > 1 && LINE_START.startsWith(line);
  try {
    JSON.parse(line);
    return false;
  } catch {
    return true;
  }
}
