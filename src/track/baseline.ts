import { mkdir } from 'node:fs/promises';
import { dirname, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { compareText, unique } from '../base/collections.ts';
import { isInside, nameFrom, statOf } from '../base/paths.ts';
import { InputError, unwritable } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { writeAtomically } from '../base/write-atomically.ts';
import { inOrder } from '../check/findings.ts';
import { baselineEntry } from '../check/result-schema.ts';
import type { BaselineEntry, CheckResult, Finding } from '../check/result.ts';
import { match } from './baseline-match.ts';
import { rulesThatCouldFire, scopeOf } from './baseline-scope.ts';
import { parseStored } from './stored.ts';

export const baselineSchema = z
  .object({ version: z.literal(1), baseline: z.array(baselineEntry) })
  .meta({ title: 'seatrial check --baseline' });

export interface BaselineOptions {
  readonly file: string;
  /** Write it anew, so that nothing which is found now is new. Default: false. */
  readonly update?: boolean;
  /** What was checked. What the baseline lists elsewhere is neither fixed nor dropped. Default: everything. */
  readonly paths?: readonly string[];
  /** Whether an update also lists advice. Default: false. */
  readonly advice?: boolean;
  /** That of the check. Default: the process's working folder. */
  readonly cwd?: string;
}

/**
 * Sets aside the findings that a baseline lists. It goes by rule and object, so lines and files can move.
 * Check with `advice: true`, or what the rules that also give advice have listed never counts as fixed.
 * @throws InputError
 */
export async function withBaseline(
  given: CheckResult,
  options: BaselineOptions,
): Promise<CheckResult> {
  const result = {
    ...given,
    findings: inOrder([...given.findings, ...(given.baseline?.known ?? [])]),
  };
  const cwd = resolve(options.cwd ?? '.');
  const path = resolve(cwd, options.file);
  // Its paths count from its own folder, so that it can be used from any other.
  const read = (file: string) =>
    file.startsWith('<') ? file : nameFrom(cwd, resolve(dirname(path), file));
  const stored = (file: string) =>
    file.startsWith('<') ? file : relative(dirname(path), resolve(cwd, file)).split(sep).join('/');
  const entries = readEntries(path, nameFrom(cwd, path), options.update === true).map(
    renamed(read),
  );

  const { paths = [] } = options;
  const couldFire = rulesThatCouldFire(result);
  const isInScope = scopeOf(result, paths, cwd);
  const wasLookedFor = (entry: BaselineEntry) => couldFire(entry.rule) && isInScope(entry);
  // What lies outside this run may still be there, and then one like it is a second.
  const mayHaveMoved = (entry: BaselineEntry) =>
    isInScope(entry) || !statOf(resolve(cwd, entry.file));
  // A lone repository's name is that of a checkout, and means something only in a fleet's baseline.
  const isOfFleet = entries.some(({ repository }) => repository !== undefined);
  const entryOf = (finding: Finding) =>
    entryFor(finding, isOfFleet ? result.repository : undefined);
  const isOfOthers = (entry: BaselineEntry) => paths.length === 0 && !isInScope(entry);
  const own = entries.filter((each) => !isOfOthers(each));
  const { known, unmatched } = match(result.findings, own, entryOf, mayHaveMoved);
  // What could not be read may still have it.
  const fixed = result.problems.length > 0 ? [] : unmatched.filter(wasLookedFor);
  if (!options.update)
    return {
      ...result,
      findings: result.findings.filter((each) => !known.has(each)),
      baseline: { known: result.findings.filter((each) => known.has(each)), fixed },
    };

  if (result.problems.length > 0)
    return {
      ...result,
      problems: [
        ...result.problems,
        {
          message: 'The baseline was not updated, since some input could not be read.',
          location: { file: nameFrom(cwd, path) },
        },
      ],
    };
  const isListed = (finding: Finding) =>
    options.advice === true || finding.severity !== 'advice' || known.has(finding);
  const listed = result.findings.filter(isListed);
  const kept = [
    ...entries.filter(isOfOthers),
    ...unmatched.filter((each) => !wasLookedFor(each)),
    ...listed.map(entryOf),
  ];
  await writeEntries(path, nameFrom(cwd, path), kept.map(renamed(stored)));
  return {
    ...result,
    findings: result.findings.filter((each) => !isListed(each)),
    baseline: { known: listed, fixed },
  };
}

function entryFor(finding: Finding, byDefault: string | undefined): BaselineEntry {
  const { rule, severity, object, location, message, units, repository = byDefault } = finding;
  const { file } = location;
  const related = unique(finding.related.map((each) => each.location.file)).filter(
    (each) => each !== file,
  );
  const isInUnit = (path: string) => units.some((unit) => isInside(unit, path));
  return {
    rule,
    severity,
    object,
    file,
    message,
    ...(repository !== undefined && { repository }),
    ...(related.length > 0 && { related }),
    ...(![file, ...related].every(isInUnit) && { units }),
  };
}

function renamed(rename: (name: string) => string) {
  return (entry: BaselineEntry): BaselineEntry => ({
    ...entry,
    file: rename(entry.file),
    ...(entry.related && { related: entry.related.map(rename) }),
    ...(entry.units && { units: entry.units.map(rename) }),
  });
}

function readEntries(path: string, name: string, mayBeNew: boolean): BaselineEntry[] {
  if (mayBeNew && !statOf(path)?.size) return [];
  if (!statOf(path))
    throw new InputError('There is no such baseline. --update-baseline writes one.', {
      file: name,
    });
  return parseStored(readSourceFile(path, name).text, baselineSchema, 'a baseline', { file: name })
    .baseline;
}

/** Sorted, and one to a line, so that a change shows as a small diff. */
async function writeEntries(
  path: string,
  name: string,
  entries: readonly BaselineEntry[],
): Promise<void> {
  const lines = entries
    .map(({ file, ...rest }) => `\n    ${JSON.stringify({ file, ...rest })}`)
    .toSorted(compareText);
  try {
    await mkdir(dirname(path), { recursive: true });
    const content = `{\n  "version": 1,\n  "baseline": [${lines.join(',')}\n  ]\n}\n`;
    await writeAtomically({ path, name, content });
  } catch (error) {
    throw unwritable(name, error);
  }
}
