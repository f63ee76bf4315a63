import { type Child, disclosure, html } from '../dom.ts';
import { remarkList, sign } from '../parts.ts';
import { count } from '../words.ts';
import { nameOf } from './looks.ts';
import type { Selection } from './selection.ts';

const CONSEQUENCES = new Map([
  ['nodes', 'Without nodes, it is not known whether evicted and new pods have somewhere to go.'],
  ['image', 'Without the image, it is not known how a container takes signals and probes.'],
]);

/** Lists what was not seen. It goes above the matrix, since it limits what "clear" means there. */
export function unseenAlert({ page, scope }: Selection): Child {
  const kinds = [...new Set(scope.workloads.flatMap(({ unseen }) => unseen))].map((what) => ({
    what,
    workloads: scope.workloads.filter(({ unseen }) => unseen.includes(what)),
  }));
  const otherItems = page.gaps.reduce((sum, { places }) => sum + places.length, 0);
  const brief = [
    ...kinds.map(
      ({ what, workloads }) =>
        `${what} for ${workloads.length === scope.workloads.length ? 'every workload' : count(workloads.length, 'workload')}`,
    ),
    ...(otherItems > 0 ? [count(otherItems, 'other item')] : []),
  ];
  if (brief.length === 0) return undefined;
  const summary = html('span', {}, html('strong', {}, 'Not seen: '), `${brief.join('; ')}.`);
  const remarks = () =>
    kinds.map(({ what, workloads }) => ({
      text: CONSEQUENCES.get(what) ?? `The cluster did not list its ${what}.`,
      places: workloads.map(nameOf),
    }));
  return html(
    'section',
    { class: 'alert plain', 'aria-label': 'Not seen' },
    disclosure({}, [sign('plain'), summary], () =>
      remarkList([...remarks(), ...page.gaps], 'gaps'),
    ),
  );
}
