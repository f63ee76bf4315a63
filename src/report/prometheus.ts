import { compareText, groupBy, sum } from '../base/collections.ts';
import { type CheckResult, VERDICTS } from '../check/result.ts';
import { OPERATIONS, SEVERITIES } from '../rules/rule.ts';
import { adoptionOf } from '../track/adoption.ts';
import type { CheckReport } from './check-report.ts';
import { encodable } from './ci/wording.ts';

const STANDINGS = ['complying', 'failing', 'unseen'] as const;

type Labels = Readonly<Record<string, string>>;
type Sample = readonly [Labels, number];

/** Formats gauges. No label names a workload or file, so that a large fleet makes few series. */
export function formatPrometheus({ result, hasAdvice }: CheckReport): string {
  const { findings, baseline, workloads, coverage, problems, unseen, ignored } = result;
  const all = [...findings, ...(baseline?.known ?? [])];
  const severities = SEVERITIES.filter((severity) => hasAdvice || severity !== 'advice');
  return [
    gauge(
      'findings',
      'Findings, with those that the baseline lists. One with several owners counts for each.',
      all.flatMap(({ rule, severity, operation, owners }) =>
        (owners.length > 0 ? owners : ['']).map((owner): Sample => [
          { rule, severity, operation, owner },
          1,
        ]),
      ),
    ),
    gauge(
      'new_findings',
      'Findings that no baseline lists, each counted once.',
      severities.map((severity) => [
        { severity },
        findings.filter((each) => each.severity === severity).length,
      ]),
    ),
    gauge('ignored_findings', 'Findings that settings or annotations accept.', [
      [{}, ignored.length],
    ]),
    gauge('workloads', 'Workloads that were checked.', [[{}, workloads.length]]),
    gauge(
      'workload_verdicts',
      'Workloads by their verdict for an operation.',
      verdictSamples(result),
    ),
    gauge(
      'adoption_workloads',
      'Workloads that a rule applies to, by whether they comply.',
      adoptionSamples(result),
    ),
    gauge(
      'releases',
      'Charts, overlays and other releases, by whether they were rendered.',
      coverage ? partSamples('rendered', coverage.releases.rendered, coverage.releases.total) : [],
    ),
    gauge(
      'containers',
      'Containers, by whether what they run was read.',
      coverage ? partSamples('read', coverage.containers.read, coverage.containers.total) : [],
    ),
    gauge('unseen_inputs', 'What was found and not looked into.', [[{}, unseen.length]]),
    gauge('problems', 'Input that could not be read. With any, the other gauges count too few.', [
      [{}, problems.length],
    ]),
  ].join('');
}

/** Includes zeros, so that a graph comes down to the axis instead of just ending. */
function verdictSamples({ workloads }: CheckResult): Sample[] {
  return [...groupBy(workloads, ({ owner }) => owner)].flatMap(([owner, owned]) =>
    OPERATIONS.flatMap((operation) =>
      VERDICTS.map((verdict): Sample => [
        { operation, verdict, owner },
        owned.filter(({ verdicts }) => verdicts[operation] === verdict).length,
      ]),
    ),
  );
}

function partSamples(label: string, part: number, total: number): Sample[] {
  return [
    [{ [label]: 'true' }, part],
    [{ [label]: 'false' }, total - part],
  ];
}

function adoptionSamples(result: CheckResult): Sample[] {
  return adoptionOf(result).flatMap(({ rule, owners }) =>
    owners.flatMap((each) =>
      STANDINGS.map((standing): Sample => [{ rule, standing, owner: each.owner }, each[standing]]),
    ),
  );
}

/** Samples whose labels are written the same are added up: a series may be given only once. */
function gauge(name: string, help: string, samples: readonly Sample[]): string {
  const series = [...groupBy(samples, ([labels]) => formatLabels(labels))].map(
    ([labels, alike]) => `seatrial_${name}${labels} ${sum(alike.map(([, value]) => value))}\n`,
  );
  return `# HELP seatrial_${name} ${help}\n# TYPE seatrial_${name} gauge\n${series.toSorted(compareText).join('')}`;
}

function formatLabels(labels: Labels): string {
  const pairs = Object.entries(labels).map(
    ([name, value]) => `${name}="${encodable(value).replaceAll(/["\\]/g, '\\$&')}"`,
  );
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}
