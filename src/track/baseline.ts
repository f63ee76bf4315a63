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
import { baselineEntry, releaseOrigin } from '../check/result-schema.ts';
import type { BaselineEntry, CheckResult, Finding, ReleaseOrigin } from '../check/result.ts';
import { nameOf } from '../rules/wording.ts';
import { parseUnitName, unitNameOf } from '../sources/unit-name.ts';
import { EnvironmentOptions } from './baseline-environment.ts';
import { RenderFlags } from './baseline-flags.ts';
import { matchBaseline } from './baseline-match.ts';
import { holdsPath, type Listing, listingsOf } from './baseline-place.ts';
import { RunScope } from './baseline-scope.ts';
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
  /** The checked paths. Entries elsewhere are neither fixed nor dropped. Default: everything. */
  readonly paths?: readonly string[];
  /** Whether the check left out an absolute path, whose entries then stay. Default: it left out none. */
  readonly isExcluded?: ((path: string) => boolean) | undefined;
  /** The check's values files and kubectl context. Entries made with others do not apply, and stay. */
  readonly values?: readonly string[] | undefined;
  readonly context?: string | undefined;
  /** The check's namespace and release name. Entries made with others stay. */
  readonly namespace?: string | undefined;
  readonly releaseName?: string | undefined;
  /** The check's `set`. Only its keys are stored, and entries made with other keys stay. */
  readonly set?: readonly string[] | undefined;
  /** Whether the check read values from a pipe. Entries made otherwise stay. Default: false. */
  readonly hasPipedValues?: boolean | undefined;
  /** The environment that the check was narrowed to. Entries of units that it left out stay. Default: the result's. */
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
  const { entries, releases } = mapPaths(
    readBaseline(path, name, options.update === true),
    fromStored,
  );

  const { paths = [], isExcluded = () => false } = options;
  const isOneEnvironment = (options.environment ?? result.environment) !== undefined;
  const isPartial = isOneEnvironment || result.newOnly !== undefined;
  const scope = new RunScope(result, { paths, isExcluded, isPartial }, cwd, releases);
  // A repository's name is only that of its checkout, so only a fleet's baseline records it.
  const isFleetBaseline = entries.some(({ repository }) => repository !== undefined);
  const entryOf = (finding: Finding) =>
    entryFor(finding, isFleetBaseline ? result.repository : undefined);
  const environment = new EnvironmentOptions(options, cwd, scope.releases);
  const applying = entries.filter(
    (entry) => !scope.isOfOtherRepository(entry) && environment.includes(entry),
  );
  const flags = new RenderFlags(options, (entry) => environment.isOfChart(entry));
  const own = new Set(
    applying.filter((entry) => !environment.addsTo(entry) && !flags.differFrom(entry)),
  );
  const match = (listings: readonly Listing[]) =>
    matchBaseline(result.findings, listings, {
      entryOf,
      mayHaveMoved: (entry, finding) => scope.mayHaveMoved(entry, finding),
      isGone: scope.isGone,
    });
  const ownListings = [...own].flatMap(listingsOf);
  const { known, unmatched } = match(ownListings);
  const isInEnvironment = (listing: Listing) => !isOneEnvironment || scope.hasUnitOf(listing);
  const isInSight = ({ entry }: Listing) => !flags.mayHide(entry) || scope.isGone(entry.file);
  // Input that could not be read may still have the findings, so none counts as fixed.
  // The same goes for a result that has only what is new.
  const cleared = new Set(
    result.problems.length > 0 || result.newOnly
      ? []
      : unmatched.filter(
          (each) => isInEnvironment(each) && isInSight(each) && scope.wasLookedFor(each),
        ),
  );
  // What was listed for another render of the same files excuses the fault here too, and stays as it is.
  const lent = [
    ...applying.filter((entry) => !own.has(entry)).flatMap(listingsOf),
    ...unmatched.flatMap((each) => (cleared.has(each) ? [] : scope.releases.forFolderAlone(each))),
  ];
  if (lent.length > 0 && known.size < result.findings.length)
    for (const finding of match([...ownListings, ...lent]).known) known.add(finding);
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
    ...entries.filter((each) => !own.has(each)),
    ...entriesOf(unmatched.filter((each) => !cleared.has(each))),
    ...listed.map((finding) => {
      const unseen = scope.unseenBy(finding);
      const entry = entryOf(finding);
      const chosenBy = environment.of(entry);
      const renderedWith = flags.of(entry);
      const { kubeVersion, targetVersion } = result;
      const isForTarget = finding.operation === 'upgrade' && targetVersion !== kubeVersion;
      return {
        ...entry,
        ...(unseen.length > 0 && { unseen }),
        ...(chosenBy.length > 0 && { environment: chosenBy }),
        ...(renderedWith.length > 0 && { flags: renderedWith }),
        ...(isForTarget && { targetVersion }),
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
      ...(entry.environment && { environment: entry.environment.map(rename) }),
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
