import { sum } from '../../../../base/collections.ts';
import type { CheckPage, Remark } from '../../check-page.ts';
import type { Child } from '../dom.ts';
import { empty, remarkList, section } from '../parts.ts';
import { count, figure } from '../words.ts';
import { findingList } from './finding.ts';
import type { Selection } from './selection.ts';

export function findingSections({ page, findings, otherSeverities }: Selection): Child {
  const fresh = findings.filter(({ isKnown }) => !isKnown);
  const known = findings.filter(({ isKnown }) => isKnown);
  const noun = page.hasBaseline ? 'new finding' : 'finding';
  return [
    section(
      'Findings',
      [
        `${count(fresh.length, noun)}, most severe first.`,
        otherSeverities > 0 && ` The severity filter hides ${figure(otherSeverities)}.`,
      ],
      fresh.length > 0 ? findingList(fresh, page) : empty(`No ${noun} matches.`),
    ),
    known.length > 0 &&
      section(
        'Known in the baseline',
        `${count(known.length, 'finding')}. These count for the verdicts, and do not fail the run.`,
        findingList(known, page),
      ),
  ];
}

/** A result records no owners for these lists, so no filter applies to them. */
export function remarkSections({ fixed, ignored, dockerfiles }: CheckPage): Child {
  const listed = (title: string, note: string, remarks: readonly Remark[]) =>
    remarks.length > 0 && section(title, note, remarkList(remarks, 'entries', 5));
  const total = (remarks: readonly Remark[]) =>
    count(sum(remarks.map(({ places }) => places.length)), 'finding');
  return [
    listed('Fixed since the baseline', `${total(fixed)}, of all owners.`, fixed),
    listed('Ignored', `${total(ignored)}, of all owners. These count for no verdict.`, ignored),
    listed('Dockerfiles', 'A wrong guess here would give false findings.', dockerfiles),
  ];
}
