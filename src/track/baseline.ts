import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { compareText, groupBy, unique } from '../base/collections.ts';
import { isInside, nameFrom, portableRelative, statOf } from '../base/paths.ts';
import { InputError, unwritable } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { isVirtualFile } from '../base/source-file.ts';
import { writeAtomically } from '../base/write-atomically.ts';
import { inOrder } from '../check/merge-findings.ts';
import { baselineEntry, releaseOrigin } from '../check/result-schema.ts';
import type { BaselineEntry, CheckResult, Finding, ReleaseOrigin } from '../check/result.ts';
import { withFilesRenamed } from '../check/run-flags.ts';
import { nameOf } from '../rules/wording.ts';
import { parseUnitName, unitNameOf } from '../sources/unit-name.ts';
import { Evidence } from './baseline-evidence.ts';
import { matchBaseline } from './baseline-match.ts';
import { holdsPath, type Listing, listingsOf } from './baseline-place.ts';
import { RunScope } from './baseline-scope.ts';
import { liesIn, RecordedRuns } from './recorded-runs.ts';
import { parseStored } from './stored.ts';

export const baselineSchema = z
  .object({
    version: z.literal(1),
    baseline: z.array(baselineEntry),
    releases: z
      .array(releaseOrigin)
      .optional()
      .describe('What declared the releases that the entries name.'),
  })
  .meta({ title: 'seatrial check --baseline' });

interface Baseline {
  readonly entries: readonly BaselineEntry[];
  readonly releases: readonly ReleaseOrigin[];
}

export interface BaselineOptions {
  readonly file: string;
  /** Rewrite the baseline to list everything that is found now. Default: false. */
  readonly update?: boolean;
  /** Entries outside these are neither fixed nor dropped. Default: the paths that the result says were checked. */
  readonly paths?: readonly string[];
  /** Whether the result was read from a file, and so may have been made in another place. Default: false. */
  readonly isSaved?: boolean;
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
  const { paths = [], isSaved = false } = options;
  const here = resolve(options.cwd ?? '.');
  const path = resolve(here, options.file);
  const name = nameFrom(here, path);
  const stored = readBaseline(path, name, options.update === true);
  const cwd = isSaved ? folderOfSaved(result, stored, dirname(path), here) : here;
  // A baseline's paths are relative to its own folder, so that it can be used from any other.
  const fromStored = (file: string) =>
    isVirtualFile(file) ? file : nameFrom(cwd, resolve(dirname(path), file));
  const toStored = (file: string) =>
    isVirtualFile(file) ? file : portableRelative(dirname(path), resolve(cwd, file));
  const { entries, releases } = mapPaths(stored, fromStored);

  const runs = new RecordedRuns(result, cwd, isSaved);
  const scope = new RunScope(result, runs, { paths, isSaved }, cwd, releases);
  const evidence = new Evidence(result, runs, scope, cwd);
  // A repository's name is only that of its checkout, so only a fleet's baseline records it.
  const isFleetBaseline = entries.some(({ repository }) => repository !== undefined);
  const entryOf = (finding: Finding) =>
    entryFor(finding, isFleetBaseline ? result.repository : undefined);
  const ofRepository = entries.filter((entry) => !scope.isOfOtherRepository(entry));
  const own = new Set(ofRepository.filter((entry) => evidence.owns(entry)));
  const match = (listings: readonly Listing[]) =>
    matchBaseline(result.findings, listings, {
      entryOf,
      mayHaveMoved: (entry, finding) => scope.mayHaveMoved(entry, finding),
      isGone: scope.isGone,
    });
  const ownListings = [...own].flatMap(listingsOf);
  const { known, unmatched, met } = match(ownListings);
  const foreign = ofRepository.filter((entry) => !own.has(entry)).flatMap(listingsOf);
  const byOutcome = groupBy([...unmatched, ...foreign], (each) => evidence.outcomeOf(each));
  const cleared = new Set(byOutcome.get('fixed'));
  // What was listed for another render of the same files excuses the fault here too, and stays as it is.
  const lenders = foreign.filter(({ entry }) => evidence.applies(entry));
  const lent = [
    ...lenders,
    ...[...unmatched, ...lenders].flatMap((each) =>
      cleared.has(each) ? [] : scope.releases.forFolderAlone(each),
    ),
  ];
  if (lent.length > 0 && known.size < result.findings.length)
    for (const finding of match([...ownListings, ...lent]).known) known.add(finding);
  const unconfirmed = wholeEntriesOf(byOutcome.get('unconfirmed') ?? []);
  const missing = {
    fixed: wholeEntriesOf(cleared),
    ...(unconfirmed.length > 0 && { unconfirmed }),
  };
  if (!options.update)
    return {
      ...result,
      findings: result.findings.filter((each) => !known.has(each)),
      baseline: { known: result.findings.filter((each) => known.has(each)), ...missing },
    };

  if (result.problems.length > 0) {
    const message = 'The baseline was not updated, since some input could not be read.';
    return { ...result, problems: [...result.problems, { message, location: { file: name } }] };
  }
  const isListed = (finding: Finding) =>
    options.advice === true || finding.severity !== 'advice' || known.has(finding);
  const listed = result.findings.filter(isListed);
  const kept = [
    ...entries.filter((entry) => scope.isOfOtherRepository(entry)),
    ...entriesOf([...unmatched, ...foreign].filter((each) => !cleared.has(each))),
    ...listed.flatMap((finding) => {
      const entry = entryOf(finding);
      const made = evidence.wayOf(entry);
      const replaced = met.get(finding) ?? [];
      // A result that does not say how it was made has nothing to add to an entry that does.
      if (!made && known.has(finding) && replaced.length === 0) return [];
      const unseen = scope.unseenBy(finding);
      const isInherited =
        (made?.values ?? made?.context) !== undefined &&
        replaced.some((each) => !each.made || each.isInherited);
      return {
        ...entry,
        ...(unseen.length > 0 && { unseen }),
        ...(made && { made }),
        ...(isInherited && { isInherited }),
        ...(finding.operation === 'upgrade' && { targetVersion: result.targetVersion }),
      };
    }),
  ];
  const origins = unique(kept.flatMap(({ units = [] }) => units))
    .flatMap((unit) => scope.releases.originOf(unit) ?? [])
    .filter(({ declaredIn }) => declaredIn.length > 0);
  await writeBaseline(path, name, mapPaths({ entries: kept, releases: origins }, toStored));
  return {
    ...result,
    findings: result.findings.filter((each) => !isListed(each)),
    baseline: { known: listed, ...missing },
  };
}

/** A baseline of merged results has each repository under its name, which the names in one result lack. */
function folderOfSaved(result: CheckResult, { entries }: Baseline, base: string, cwd: string) {
  const { repository } = result;
  if (repository === undefined || liesIn(result, cwd)) return cwd;
  const folder = resolve(cwd, repository);
  const own = entries.filter((entry) => entry.repository === repository);
  const isNamedFromAbove = result.runs?.some(({ paths }) =>
    paths.some((path) => holdsPath(repository, path)),
  );
  const isUnderItsName = own.some(({ file }) => isInside(folder, resolve(base, file)));
  return isUnderItsName && !isNamedFromAbove ? folder : cwd;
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

/** Returns the entries all of whose listings are among these. */
function wholeEntriesOf(listings: Iterable<Listing>): BaselineEntry[] {
  return [...groupBy(listings, ({ entry }) => entry)]
    .filter(([entry, { length }]) => length === listingsOf(entry).length)
    .map(([entry]) => entry);
}

/** Returns the entries of some listings, each with only the units that are among them. */
function entriesOf(listings: readonly Listing[]): BaselineEntry[] {
  return [...groupBy(listings, ({ entry }) => entry)].map(([entry, own]) =>
    entry.units ? { ...entry, units: own.flatMap(({ unit }) => unit ?? []) } : entry,
  );
}

function mapPaths({ entries, releases }: Baseline, rename: (name: string) => string): Baseline {
  // A label is no part of the path, though it may hold a slash, as the environment `prod/east` does.
  const renameUnit = (unit: string) => {
    const { path, label } = parseUnitName(unit);
    return unitNameOf(rename(path), label);
  };
  return {
    entries: entries.map((entry) => ({
      ...entry,
      file: rename(entry.file),
      ...(entry.related && { related: entry.related.map(rename) }),
      ...(entry.units && { units: entry.units.map(renameUnit) }),
      ...(entry.made && { made: withFilesRenamed(entry.made, rename) }),
    })),
    releases: releases.map(({ unit, declaredIn }) => ({
      unit: renameUnit(unit),
      declaredIn: declaredIn.map(rename),
    })),
  };
}

function readBaseline(path: string, name: string, mayBeNew: boolean): Baseline {
  if (mayBeNew && !statOf(path)?.size) return { entries: [], releases: [] };
  const location = { file: name };
  if (!statOf(path))
    throw new InputError('There is no such baseline. --update-baseline writes one.', location);
  const { text } = readSourceFile(path, name);
  const { baseline, releases = [] } = parseStored(text, baselineSchema, 'a baseline', location);
  return { entries: baseline, releases };
}

/** Writes the entries sorted and one to a line, so that a change shows as a small diff. */
async function writeBaseline(path: string, name: string, baseline: Baseline): Promise<void> {
  const listOf = (key: string, items: readonly object[]) => {
    const lines = items.map((item) => `\n    ${JSON.stringify(item)}`).toSorted(compareText);
    return `,\n  "${key}": [${lines.join(',')}\n  ]`;
  };
  const entries = baseline.entries.map(({ file, ...rest }) => ({ file, ...rest }));
  const releases = baseline.releases.length > 0 ? listOf('releases', baseline.releases) : '';
  const content = `{\n  "version": 1${listOf('baseline', entries)}${releases}\n}\n`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeAtomically({ path, name, content });
  } catch (error) {
    throw unwritable(name, error);
  }
}
