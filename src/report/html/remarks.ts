import { groupBy, unique } from '../../base/collections.ts';
import type { Problem } from '../../base/problem.ts';
import type { CheckResult } from '../../check/result.ts';
import { nameOf } from '../../rules/wording.ts';
import { assumptionsOf, noteGroupsOf, unseenBesideNotes } from '../notes.ts';
import { formatLocation } from '../terminal.ts';
import type { CheckPage, Remark } from './check-page.ts';

/** The parts of a result that the page only lists. */
export function remarksOf(
  result: CheckResult,
): Pick<CheckPage, 'fixed' | 'ignored' | 'problems' | 'unseen' | 'dockerfiles'> {
  return {
    fixed: remarksBy(
      result.baseline?.fixed ?? [],
      ({ rule }) => rule,
      ({ object, file }) => `${nameOf(object)} in ${file}`,
    ),
    ignored: remarksBy(
      result.ignored,
      ({ rule, reason }) => `${rule}: ${reason}`,
      ({ object, location }) => `${nameOf(object)} in ${formatLocation(location)}`,
    ),
    problems: problemRemarks(result.problems),
    unseen: [
      ...assumptionsOf(result).map((text) => ({ text, places: [] })),
      ...remarksBy(
        unseenBesideNotes(result.unseen, noteGroupsOf(result.workloads, 'unseen')),
        ({ reason }) => reason,
        ({ subject }) => subject,
      ).map(({ text, places }) => ({ text, places: unique(places) })),
    ],
    dockerfiles: remarksBy(
      result.images,
      ({ image, by }) =>
        image === undefined
          ? 'Checked alone, with no manifest'
          : `Taken for ${image}${by === undefined ? '' : `, by ${by}`}`,
      ({ dockerfile, target }) => (target ? `${dockerfile} (${target})` : dockerfile),
    ),
  };
}

export function problemRemarks(problems: readonly Problem[]): Remark[] {
  return remarksBy(
    problems,
    ({ message }) => message,
    ({ location }) => location && formatLocation(location),
  );
}

function remarksBy<Item>(
  items: readonly Item[],
  textOf: (item: Item) => string,
  placeOf: (item: Item) => string | undefined,
): Remark[] {
  return [...groupBy(items, textOf)].map(([text, alike]) => ({
    text,
    places: alike.flatMap((each) => placeOf(each) ?? []),
  }));
}
