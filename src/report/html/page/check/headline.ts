import type { Severity, Verdict } from '../../check-page.ts';
import type { Figure, Tone } from '../../trial-page.ts';
import { type Child, html } from '../dom.ts';
import { tiles } from '../parts.ts';
import { count, figure } from '../words.ts';
import { isPartlyUnseen, SEVERITY_TONES, tallyOf, worstOf } from './looks.ts';
import type { Selection } from './selection.ts';

export function headline({ page, view, scope }: Selection): Child {
  const tally = tallyOf(scope.workloads.map(worstOf));
  const unseen = scope.workloads.filter((workload) => isPartlyUnseen(workload, page));
  const fresh = scope.findings.filter(({ isKnown }) => !isKnown);
  const toned = (label: string, value: number, tone: Tone): Figure => ({
    label,
    value,
    tone: value > 0 ? tone : 'plain',
  });
  const found = (severity: Severity, label: string) =>
    toned(
      page.hasBaseline ? `New ${label.toLowerCase()}` : label,
      fresh.filter((each) => each.severity === severity).length,
      SEVERITY_TONES[severity],
    );
  const whose = [
    view.owner !== undefined && `Owner ${view.owner}`,
    view.namespace !== undefined && `Namespace ${view.namespace}`,
    view.environment !== undefined && `Environment ${view.environment}`,
    view.repository !== undefined && `Repository ${view.repository}`,
  ].filter(Boolean);
  const newOnly = page.comparison?.newOnly;
  const known = scope.findings.length - fresh.length;
  return [
    whose.length > 0 && html('p', { class: 'whose' }, whose.join(' · ')),
    html('h1', {}, newOnly ? newOnlySentenceOf(scope, newOnly.against) : sentenceOf(scope, tally)),
    newOnly && html('p', { class: 'muted' }, newOnly.note),
    page.coverage !== undefined && html('p', { class: 'muted' }, page.coverage),
    tiles([
      toned('Workloads failing', tally.fails, 'bad'),
      toned('At risk', tally['at-risk'], 'doubtful'),
      toned('Down by design', tally.down, 'accent'),
      toned('Not fully seen', unseen.length, 'plain'),
      toned('Clear', tally.clear, 'good'),
      found('error', 'Errors'),
      found('warning', 'Warnings'),
      page.hasBaseline
        ? { label: 'Known in the baseline', value: known }
        : {
            label: 'With an automatic fix',
            value: fresh.filter(({ fix, severity }) => fix && severity !== 'advice').length,
          },
    ]),
  ];
}

function newOnlySentenceOf({ workloads, findings }: Selection['scope'], against: string): string {
  const { length } = findings.filter(({ severity }) => severity !== 'advice');
  if (length > 0) return `${count(length, 'finding')} that ${against} does not have`;
  return workloads.length > 0
    ? `${count(workloads.length, 'workload')} new or worse than in ${against}`
    : `Nothing is worse than in ${against}`;
}

function sentenceOf(scope: Selection['scope'], tally: Readonly<Record<Verdict, number>>): string {
  const total = scope.workloads.length;
  const errors = scope.findings.filter(({ severity }) => severity === 'error').length;
  const ofAll = (part: number) => `${figure(part)} of ${count(total, 'workload')}`;
  const are = (part: number) => `${ofAll(part)} ${part === 1 ? 'is' : 'are'}`;
  if (tally.fails > 0) return `${ofAll(tally.fails)} would fail a routine operation`;
  // Such errors may be in an Ingress, or in a Dockerfile that no manifest runs.
  if (errors > 0) return `${count(errors, 'error')} outside these workloads`;
  if (total === 0) return 'No workloads here';
  if (tally['at-risk'] > 0) return `${are(tally['at-risk'])} at risk`;
  if (tally.down > 0) return `${are(tally.down)} down for a while by design`;
  if (tally.unseen > 0) return `Nothing was found, but ${are(tally.unseen)} not fully seen`;
  return `${count(total, 'workload')} clear`;
}
