import type { Remark } from '../../check-page.ts';
import { type Child, disclosure, html } from '../dom.ts';
import { countOfPlaces, remarkList, sign } from '../parts.ts';
import { count } from '../words.ts';
import { fullNameOf, isPartlyUnseen } from './looks.ts';
import type { Selection } from './selection.ts';

/** Lists what was not seen, and what would settle it. It goes above the matrix, whose `?` it explains. */
export function unseenAlert(selection: Selection): Child {
  const { page, scope } = selection;
  const inDoubt = scope.workloads.filter((workload) => isPartlyUnseen(workload, page)).length;
  const otherItems = countOfPlaces(page.unseen);
  const brief = [
    ...(inDoubt > 0 ? [`part of ${count(inDoubt, 'workload')}`] : []),
    ...(otherItems > 0 ? [count(otherItems, inDoubt > 0 ? 'other item' : 'item')] : []),
  ];
  if (brief.length === 0) return undefined;
  const summary = html('span', {}, html('strong', {}, 'Not seen: '), `${brief.join(', and ')}.`);
  return html(
    'section',
    { class: 'alert plain', 'aria-label': 'Not seen' },
    disclosure({}, [sign('plain', '?'), summary], () =>
      remarkList([...causesOfDoubt(selection), ...page.unseen], 'gaps'),
    ),
  );
}

function causesOfDoubt({ page, scope }: Selection): Remark[] {
  return page.causes.flatMap(({ verdict, reason, remedy }, position) => {
    const places = scope.workloads.flatMap((workload) =>
      workload.notes
        .filter(({ cause }) => cause === position)
        .map(
          ({ detail }) => `${fullNameOf(workload)}${detail === undefined ? '' : ` (${detail})`}`,
        ),
    );
    return verdict === 'unseen' && places.length > 0
      ? { text: `${reason}. ${remedy}.`, places }
      : [];
  });
}
