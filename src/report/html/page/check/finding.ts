import type { CheckPage, FindingEntry, RuleEntry, SourceLine } from '../../check-page.ts';
import { type Child, disclosure, html } from '../dom.ts';
import { paged } from '../paged.ts';
import { badge, command, placeList } from '../parts.ts';
import { breakable, count, prose } from '../words.ts';
import { fullNameOf, SEVERITY_TONES } from './looks.ts';

export function findingList(
  findings: readonly FindingEntry[],
  page: CheckPage,
  areOpen = false,
): HTMLElement {
  return paged(findings, { size: 15, noun: 'findings' }, (shown) =>
    shown.map((finding) =>
      disclosure(
        { class: `finding row ${SEVERITY_TONES[finding.severity]}`, open: areOpen },
        summaryOf(finding),
        () => detailsOf(finding, page),
      ),
    ),
  );
}

function summaryOf(finding: FindingEntry): Child {
  const { severity, operations, rule, message, lines, fix, isKnown } = finding;
  return [
    badge(SEVERITY_TONES[severity], severity),
    html(
      'span',
      { class: 'gist' },
      html('span', { class: 'message' }, prose(message)),
      html(
        'span',
        { class: 'muted small' },
        breakable([operations[0], rule, lines[0]?.place].join(' · ')),
        finding.workloads.length > 1 &&
          html('span', { class: 'tag' }, count(finding.workloads.length, 'workload')),
        fix && html('span', { class: 'tag' }, `${fix} fix`),
        isKnown && html('span', { class: 'tag' }, 'known in the baseline'),
      ),
    ),
  ];
}

function detailsOf(finding: FindingEntry, page: CheckPage): Child {
  const {
    lines,
    processes,
    detail,
    help,
    units,
    owners,
    environments,
    workloads,
    elsewhere = 0,
  } = finding;
  const rule = page.rules.find(({ id }) => id === finding.rule);
  const affected = new Set(workloads.flatMap((at) => page.workloads[at] ?? []).map(fullNameOf));
  const fact = (name: string, value: Child) =>
    value && [html('dt', {}, name), html('dd', {}, value)];
  return [
    lines.map(excerptOf),
    processes && chainOf(processes),
    detail && html('p', {}, prose(detail)),
    html(
      'dl',
      { class: 'facts' },
      fact('Help', prose(help)),
      fact('Fix', fixOf(finding, rule)),
      fact('Why', rule?.why && prose(rule.why)),
      fact('Affects', affected.size > 0 && placeList([...affected])),
      fact(
        'Shared',
        elsewhere > 0 && `The same lines affect ${count(elsewhere, 'other workload')}.`,
      ),
      fact('Owner', owners.length > 0 && placeList(owners)),
      fact('Environments', environments.length > 0 && placeList(environments)),
      fact('In', units.length > 1 && placeList(units)),
    ),
  ];
}

function excerptOf({ place, label, excerpt }: SourceLine, position: number): HTMLElement {
  const source = ({ text, start, length, entries = [] }: NonNullable<typeof excerpt>) =>
    html(
      'pre',
      {},
      breakable(text.slice(0, start).trimStart()),
      html('mark', {}, breakable(text.slice(start, start + length))),
      breakable(text.slice(start + length)),
      entries.map((entry) => html('span', { class: 'entry' }, breakable(entry))),
    );
  return html(
    'figure',
    { class: position === 0 ? 'excerpt' : 'excerpt related plain' },
    html('figcaption', {}, breakable(place)),
    excerpt && source(excerpt),
    html('p', {}, prose(label), !excerpt && ' (only the file is certain)'),
  );
}

function chainOf(processes: NonNullable<FindingEntry['processes']>): HTMLElement {
  return html(
    'ol',
    { class: 'chain', 'aria-label': 'Processes, from PID 1 down' },
    processes.map((step, depth) =>
      html(
        'li',
        {},
        html('span', { class: 'muted' }, depth === 0 ? 'PID 1' : `${' '.repeat(2 * depth)}└─`),
        html('code', {}, breakable(step.command)),
        step.stopsSignal && badge('bad', 'the signal fails here'),
      ),
    ),
  );
}

function fixOf({ fix, fixCommand }: FindingEntry, rule: RuleEntry | undefined): Child {
  if (!fixCommand) return 'This one takes a person: seatrial fix does not make it.';
  if (!fix)
    return [
      html(
        'p',
        {},
        'It has a kind of fix, which was not tried. This shows whether it can be made:',
      ),
      command(fixCommand),
    ];
  return [
    command(fixCommand),
    html(
      'p',
      {},
      html('strong', {}, fix === 'safe' ? 'Safe. ' : 'Unsafe: it has side effects. '),
      prose(rule?.fixNote ?? ''),
    ),
  ];
}
