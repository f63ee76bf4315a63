import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { compareText, groupBy, unique } from '../base/collections.ts';
import { nameFrom, portableRelative, statOf } from '../base/paths.ts';
import { InputError, unwritable } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { isVirtualFile } from '../base/source-file.ts';
import { writeAtomically } from '../base/write-atomically.ts';
import { inOrder } from '../check/merge-findings.ts';
import { baselineEntry } from '../check/result-schema.ts';
import type { BaselineEntry, CheckResult, Finding } from '../check/result.ts';
import { nameOf } from '../rules/wording.ts';
import { EnvironmentOptions } from './baseline-environment.ts';
import { matchBaseline } from './baseline-match.ts';
import { holdsPath, type Listing, listingsOf } from './baseline-place.ts';
import { RunScope } from './baseline-scope.ts';
import { parseStored } from './stored.ts';

export const baselineSchema = z
  .object({ version: z.literal(1), baseline: z.array(baselineEntry) })
  .meta({ title: 'seatrial check --baseline' });

export interface BaselineOptions {
  readonly file: string;
  /** Rewrite the baseline to list everything that is found now. Default: false. */
  readonly update?: boolean;
  /** The checked paths. Entries elsewhere are neither fixed nor dropped. Default: everything. */
  readonly paths?: readonly string[];
  /** Whether the check left out an absolute path, whose entries then stay. Default: it left out none. */
  readonly isExcluded?: ((path: string) => boolean) | undefined;
  /** The check's values files and kubectl context. Entries made with others do not apply, and stay. */
  readonly values?: readonly string[] | undefined;
  readonly context?: string | undefined;
  /** The environment that the check was narrowed to. Entries of units that it left out stay. */
  readonly environment?: string | undefined;
  /** Whether an update also lists advice. Default: false. */
  readonly advice?: boolean;
  /** The folder that the check ran in. Default: the process's working folder. */
  readonly cwd?: string;
}

/**
 * Sets aside the findings that a baseline lists. They match by rule, object, fault and unit, so
 * lines can move and numbers can change.
 * Run the check with `advice: true`, or entries of rules that give advice never count as fixed.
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
  const name = nameFrom(cwd, path);
  // A baseline's paths are relative to its own folder, so that it can be used from any other.
  const fromStored = (file: string) =>
    isVirtualFile(file) ? file : nameFrom(cwd, resolve(dirname(path), file));
  const toStored = (file: string) =>
    isVirtualFile(file) ? file : portableRelative(dirname(path), resolve(cwd, file));
  const entries = readEntries(path, name, options.update === true).map(mapPaths(fromStored));

  const { paths = [], isExcluded = () => false } = options;
  const scope = new RunScope(result, paths, cwd, isExcluded);
  // A repository's name is only that of its checkout, so only a fleet's baseline records it.
  const isFleetBaseline = entries.some(({ repository }) => repository !== undefined);
  const entryOf = (finding: Finding) =>
    entryFor(finding, isFleetBaseline ? result.repository : undefined);
  const environment = new EnvironmentOptions(options, cwd);
  const isOwn = (entry: BaselineEntry) =>
    !scope.isOfOtherRepository(entry) && environment.includes(entry);
  const own = entries.filter(isOwn);
  const { known, unmatched } = matchBaseline(result.findings, own.flatMap(listingsOf), {
    entryOf,
    mayHaveMoved: (entry, finding) => scope.mayHaveMoved(entry, finding),
    isGone: scope.isGone,
  });
  const isInEnvironment = (listing: Listing) =>
    options.environment === undefined || scope.hasUnitOf(listing);
  // Input that could not be read may still have the findings, so none counts as fixed.
  // The same goes for a result that has only what is new.
  const cleared = new Set(
    result.problems.length > 0 || result.newOnly
      ? []
      : unmatched.filter((each) => isInEnvironment(each) && scope.wasLookedFor(each)),
  );
  const fixed = [...groupBy(cleared, ({ entry }) => entry)]
    .filter(([entry, { length }]) => length === listingsOf(entry).length)
    .map(([entry]) => entry);
  if (!options.update)
    return {
      ...result,
      findings: result.findings.filter((each) => !known.has(each)),
      baseline: { known: result.findings.filter((each) => known.has(each)), fixed },
    };

  if (result.problems.length > 0) {
    const message = 'The baseline was not updated, since some input could not be read.';
    return { ...result, problems: [...result.problems, { message, location: { file: name } }] };
  }
  const isListed = (finding: Finding) =>
    options.advice === true || finding.severity !== 'advice' || known.has(finding);
  const listed = result.findings.filter(isListed);
  const kept = [
    ...entries.filter((each) => !isOwn(each)),
    ...entriesOf(unmatched.filter((each) => !cleared.has(each))),
    ...listed.map((finding) => {
      const unseen = scope.unseenBy(finding);
      const chosenBy = environment.of(finding);
      const { kubeVersion, targetVersion } = result;
      const isForTarget = finding.operation === 'upgrade' && targetVersion !== kubeVersion;
      return {
        ...entryOf(finding),
        ...(unseen.length > 0 && { unseen }),
        ...(chosenBy.length > 0 && { environment: chosenBy }),
        ...(isForTarget && { targetVersion }),
      };
    }),
  ];
  await writeEntries(path, name, kept.map(mapPaths(toStored)));
  return {
    ...result,
    findings: result.findings.filter((each) => !isListed(each)),
    baseline: { known: listed, fixed },
  };
}

function entryFor(finding: Finding, byDefault: string | undefined): BaselineEntry {
  const { rule, severity, object, message, units, repository = byDefault } = finding;
  const { fault, workloads } = finding;
  // An entry goes by the templates, so that it still holds when a value moves to another file.
  const lines = finding.related.filter(
    ({ role, location }) =>
      role === undefined || (role === 'template' && !isVirtualFile(location.file)),
  );
  const { file } = (lines.find(({ role }) => role === 'template') ?? finding).location;
  const related = unique(lines.map((each) => each.location.file)).filter((each) => each !== file);
  const isInOneUnit =
    units.length === 1 &&
    [file, ...related].every((path) => units.some((unit) => holdsPath(unit, path)));
  const isOwnWorkload = workloads.map(nameOf).join() === nameOf(object);
  return {
    rule,
    severity,
    object,
    file,
    message,
    ...(repository !== undefined && { repository }),
    ...(related.length > 0 && { related }),
    ...(!isInOneUnit && { units: unique(units) }),
    ...(fault !== undefined && { fault }),
    ...(!isOwnWorkload && { workloads }),
  };
}

/** Returns the entries of some listings, each with only the units that are among them. */
function entriesOf(listings: readonly Listing[]): BaselineEntry[] {
  return [...groupBy(listings, ({ entry }) => entry)].map(([entry, own]) =>
    entry.units ? { ...entry, units: own.flatMap(({ unit }) => unit ?? []) } : entry,
  );
}

function mapPaths(rename: (name: string) => string) {
  return (entry: BaselineEntry): BaselineEntry => ({
    ...entry,
    file: rename(entry.file),
    ...(entry.related && { related: entry.related.map(rename) }),
    ...(entry.units && { units: entry.units.map(rename) }),
    ...(entry.environment && { environment: entry.environment.map(rename) }),
  });
}

function readEntries(path: string, name: string, mayBeNew: boolean): BaselineEntry[] {
  if (mayBeNew && !statOf(path)?.size) return [];
  const location = { file: name };
  if (!statOf(path))
    throw new InputError('There is no such baseline. --update-baseline writes one.', location);
  const { text } = readSourceFile(path, name);
  return parseStored(text, baselineSchema, 'a baseline', location).baseline;
}

/** Writes the entries sorted and one to a line, so that a change shows as a small diff. */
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
