import { append, getOrCreate, groupBy, unique } from '../base/collections.ts';
import type { BaselineEntry, Finding } from '../check/result.ts';
import { SEVERITIES } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';
import { isSameFault, isSameFaultRenamed } from './baseline-fault.ts';
import { isSameUnit, type Listing } from './baseline-place.ts';

/** A finding as it occurs in one of its units. */
interface Occurrence {
  readonly finding: Finding;
  readonly found: BaselineEntry;
  readonly unit: string;
}

interface MatchContext {
  entryOf(finding: Finding): BaselineEntry;
  /** Whether an entry's object can have left its file for that of the finding. */
  mayHaveMoved(entry: BaselineEntry, finding: Finding): boolean;
  readonly isGone: (path: string) => boolean;
}

/** One way to pair. Only a listing and an occurrence with the same key are compared. */
interface Pairing {
  keyOf(entry: BaselineEntry, unit: string | undefined): string;
  fits(entry: BaselineEntry, occurrence: Occurrence): boolean;
}

const placeOf = ({ rule, object, file }: BaselineEntry) => `${rule} ${nameOf(object)} ${file}`;
const objectOf = ({ rule, object, repository }: BaselineEntry) =>
  `${rule} ${nameOf(object)} ${repository}`;

/** Returns the ways to pair. The strictest come first, so that a loose likeness never takes an entry from its own finding. */
function pairingsFor(context: MatchContext): Pairing[] {
  const isAlike: Pairing['fits'] = (entry, { found }) => isSameFault(entry, found);
  const hasMoved: Pairing['fits'] = (entry, { found, finding }) =>
    isSameFault(entry, found) && context.mayHaveMoved(entry, finding);
  return [
    { keyOf: (entry, unit) => `${placeOf(entry)} ${entry.message} ${unit}`, fits: isAlike },
    { keyOf: (entry) => `${placeOf(entry)} ${entry.message}`, fits: isAlike },
    { keyOf: placeOf, fits: isAlike },
    { keyOf: (entry) => `${objectOf(entry)} ${entry.message}`, fits: hasMoved },
    { keyOf: objectOf, fits: hasMoved },
    // A finding in a base goes by the name that the first of its overlays gives the object.
    {
      keyOf: ({ rule, object, file }) => `${rule} ${object.kind} ${file}`,
      fits: (entry, { found, finding }) =>
        (finding.units.length > 1 || (entry.units?.length ?? 0) > 1) &&
        nameOf(entry.object) !== nameOf(found.object) &&
        sharesWorkload(entry, found) &&
        isSameFaultRenamed(entry, found),
    },
  ];
}

/**
 * Pairs listings with findings of the same fault in the same unit. A finding is known if it has a
 * listing in each of its units, and its severity has not risen.
 * @returns Also the listings whose fault was not found at all, and the entries that each finding met.
 */
export function matchBaseline(
  findings: readonly Finding[],
  listings: readonly Listing[],
  context: MatchContext,
): { known: Set<Finding>; unmatched: Listing[]; met: Map<Finding, BaselineEntry[]> } {
  const open = new Set(
    findings.flatMap((finding): Occurrence[] => {
      const found = context.entryOf(finding);
      return unique(finding.units).map((unit) => ({ finding, found, unit }));
    }),
  );
  const taken = new Map<Listing, Set<string>>();
  const met = new Map<Finding, BaselineEntry[]>();
  const isFree = (listing: Listing, { found, unit }: Occurrence) => {
    const units = taken.get(listing);
    // An older entry that names no units may stand for several.
    const isForSeveral = listing.unit === undefined && listing.entry.fault === undefined;
    return !units || (isForSeveral && listing.entry.file === found.file && !units.has(unit));
  };
  const pair = (pairing: Pairing, isWanted: (entry: BaselineEntry, found: Finding) => boolean) => {
    const alike = groupBy(listings, ({ entry, unit }) => pairing.keyOf(entry, unit));
    for (const occurrence of open) {
      const { finding, found, unit } = occurrence;
      const listing = alike
        .get(pairing.keyOf(found, unit))
        ?.find(
          (each) =>
            isFree(each, occurrence) &&
            isWanted(each.entry, finding) &&
            pairing.fits(each.entry, occurrence) &&
            isSameUnit(each, found, unit, context.isGone),
        );
      if (!listing) continue;
      getOrCreate(taken, listing, () => new Set<string>()).add(unit);
      append(met, finding, listing.entry);
      open.delete(occurrence);
    }
  };
  const pairings = pairingsFor(context);
  for (const pairing of pairings) if (open.size > 0) pair(pairing, isNoWorse);
  const fresh = new Set([...open].map(({ finding }) => finding));
  // A fault that has become more severe is new, but its entry has not been fixed.
  for (const pairing of pairings) if (open.size > 0) pair(pairing, () => true);
  return {
    known: new Set(findings.filter((each) => !fresh.has(each))),
    unmatched: listings.filter((each) => !taken.has(each)),
    met,
  };
}

function isNoWorse(entry: BaselineEntry, { severity }: Finding): boolean {
  return SEVERITIES.indexOf(entry.severity) <= SEVERITIES.indexOf(severity);
}

/** An entry that names no workloads contradicts none. */
function sharesWorkload({ workloads: listed }: BaselineEntry, found: BaselineEntry): boolean {
  const names = new Set((found.workloads ?? [found.object]).map(nameOf));
  return !listed?.length || listed.some((each) => names.has(nameOf(each)));
}
