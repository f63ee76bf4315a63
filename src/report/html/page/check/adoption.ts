import { groupBy } from '../../../../base/collections.ts';
import { type RuleEntry, STANDING_CODES, type WorkloadEntry } from '../../check-page.ts';
import { type Child, disclosure, html } from '../dom.ts';
import { paged } from '../paged.ts';
import { placeList, section } from '../parts.ts';
import { breakable, count, figure, prose } from '../words.ts';
import { bar, nameOf } from './looks.ts';
import { select, type Selection } from './selection.ts';
import { ruleTrend } from './trend.ts';
import { filtersOf, linkTo } from './view.ts';

type Standings = Record<keyof typeof STANDING_CODES, WorkloadEntry[]>;

interface Adoption {
  readonly rule: RuleEntry;
  readonly position: number;
  readonly standings: Standings;
}

export function adoption(selection: Selection): Child {
  const { page, view, scope, severities } = selection;
  // The workloads of a --new-only report are the few that got worse, and their share says nothing.
  if (page.comparison?.newOnly) return undefined;
  const all = page.rules
    .map((rule, position) => ({ rule, position }))
    .filter(({ rule }) =>
      view.rule === undefined
        ? (view.operation === undefined || rule.operations.includes(view.operation)) &&
          (rule.isTracked || !rule.isOnlyAdvice || severities.includes('advice'))
        : view.rule === rule.id,
    )
    .map((each) => ({ ...each, standings: standingsOf(scope.workloads, each.position) }))
    .filter(({ standings }) => totalOf(standings) > 0)
    .toSorted(
      (a, b) =>
        Number(b.rule.isTracked) - Number(a.rule.isTracked) ||
        mostLeftFirst(a.standings, b.standings),
    );
  if (all.length === 0) return undefined;
  const firing = new Set(
    scope.findings.filter(({ severity }) => severities.includes(severity)).map(({ rule }) => rule),
  );
  const leading = all.filter(
    ({ rule }) => rule.isTracked || all.length === 1 || firing.has(rule.id),
  );
  const quiet = all.filter((each) => !leading.includes(each));
  const tracked = all.filter(({ rule }) => rule.isTracked);
  const row = (each: Adoption) =>
    disclosure(
      {
        class: 'adoption row',
        open: all.length === 1 || (each.rule.isTracked && tracked.length <= 3),
      },
      progressOf(html('code', {}, each.rule.id), each.standings),
      () => detailOf(each, selection),
    );
  return section(
    'Adoption',
    'Of the workloads that each rule applies to. One that was not seen does not count as complying.',
    paged(leading, { size: 15, noun: 'rules' }, (shown) => shown.map(row)),
    quiet.length > 0 &&
      disclosure(
        { class: 'row group' },
        `${count(quiet.length, 'rule')} with no findings of the chosen severities`,
        () => quiet.map(row),
      ),
  );
}

function detailOf({ rule, position, standings }: Adoption, selection: Selection): Child {
  const owners = [...groupBy(Object.values(standings).flat(), ({ owner }) => owner)]
    .map(([owner, workloads]) => ({ owner, own: standingsOf(workloads, position) }))
    .toSorted((a, b) => mostLeftFirst(a.own, b.own));
  const view = {
    ...filtersOf(selection.view),
    rule: rule.id,
    search: undefined,
    operation: undefined,
  };
  const names = (label: string, workloads: readonly WorkloadEntry[]) =>
    workloads.length > 0 && [
      html('dt', {}, label),
      html('dd', {}, placeList(workloads.map((each) => `${nameOf(each)} (${each.unit})`))),
    ];
  const nameFor = (owner: string) => {
    // A rule's advice counts against a workload, so its link must not hide that.
    const own = { ...view, owner, severity: 'error,warning,advice' };
    // A team that complies, was not seen, or has had its findings ignored has nothing to show.
    return select(selection.page, own).findings.length > 0
      ? html('a', { href: linkTo(own) }, breakable(owner))
      : html('span', {}, breakable(owner));
  };
  return [
    rule.what && html('p', {}, prose(rule.what)),
    paged(owners, { size: 10, noun: 'owners' }, (shown) =>
      shown.map(({ owner, own }) =>
        html(
          'div',
          { class: 'owner' },
          progressOf(nameFor(owner), own),
          html(
            'dl',
            { class: 'facts small' },
            names('Left', own.failing),
            names('Not seen', own.unseen),
          ),
        ),
      ),
    ),
    ruleTrend(rule.id, selection),
  ];
}

function progressOf(name: Child, standings: Standings): HTMLElement {
  const { complying, failing, unseen } = standings;
  const rest = [
    failing.length > 0 && `${figure(failing.length)} left`,
    unseen.length > 0 && `${figure(unseen.length)} not seen`,
  ].filter(Boolean);
  return html(
    'span',
    { class: 'progress' },
    name,
    bar({ good: complying.length, bad: failing.length, plain: unseen.length }),
    html(
      'span',
      { class: 'small' },
      `${figure(complying.length)} of ${figure(totalOf(standings))} comply`,
      html('span', { class: 'muted' }, ['', ...rest].join(' · ')),
    ),
  );
}

function standingsOf(workloads: readonly WorkloadEntry[], position: number): Standings {
  const standings: Standings = { complying: [], failing: [], unseen: [] };
  // This makes a single pass, since it runs for every rule on each keystroke.
  for (const workload of workloads) {
    const code = workload.standings[position];
    if (code === STANDING_CODES.complying) standings.complying.push(workload);
    else if (code === STANDING_CODES.failing) standings.failing.push(workload);
    else if (code === STANDING_CODES.unseen) standings.unseen.push(workload);
  }
  return standings;
}

function totalOf({ complying, failing, unseen }: Standings): number {
  return complying.length + failing.length + unseen.length;
}

function mostLeftFirst(a: Standings, b: Standings): number {
  return b.failing.length - a.failing.length || b.unseen.length - a.unseen.length;
}
