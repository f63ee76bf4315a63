import { getOrCreate } from '../../../../base/collections.ts';
import type { CheckPage, FindingEntry, Severity, WorkloadEntry } from '../../check-page.ts';
import { severitiesOf, type View } from './view.ts';

/** The part of a report that a view shows. */
export interface Selection {
  readonly page: CheckPage;
  readonly view: View;
  readonly severities: readonly Severity[];
  /** What matches the owner, namespace, repository and environment. The counts and adoption use this. */
  readonly scope: Pick<CheckPage, 'workloads' | 'findings'>;
  /** The part of `scope` that also passes the other filters. */
  readonly workloads: readonly WorkloadEntry[];
  readonly findings: readonly FindingEntry[];
  /** How many findings only the severity filter hides. */
  readonly otherSeverities: number;
}

export function select(page: CheckPage, view: View): Selection {
  const { owner, namespace, repository, environment, operation, rule, search = '' } = view;
  const scope = {
    workloads: page.workloads.filter(
      (each) =>
        allows(owner, each.owner) &&
        allows(namespace, each.namespace) &&
        allows(environment, each.environment) &&
        allows(repository, each.repository),
    ),
    findings: page.findings.filter(
      (each) =>
        (owner === undefined || each.owners.includes(owner)) &&
        (namespace === undefined || each.namespaces.includes(namespace)) &&
        (environment === undefined || each.environments?.includes(environment)) &&
        allows(repository, each.repository),
    ),
  };
  const severities = severitiesOf(view, page.hasAdvice);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const isFound = (entry: WorkloadEntry | FindingEntry) =>
    words.every((word) => searchedTextOf(entry, page).includes(word));
  const matching = scope.findings.filter(
    (each) =>
      (operation === undefined || each.operations.includes(operation)) &&
      allows(rule, each.rule) &&
      isFound(each),
  );
  const findings = matching.filter(({ severity }) => severities.includes(severity));
  const affected = new Set(
    findings.flatMap((each) => each.workloads.map((at) => page.workloads[at])),
  );
  const wantsFindings =
    (operation ?? rule) !== undefined ||
    !severities.includes('error') ||
    !severities.includes('warning');
  const workloads = scope.workloads.filter(
    (each) => affected.has(each) || (!wantsFindings && isFound(each)),
  );
  const otherSeverities = matching.length - findings.length;
  return { page, view, severities, scope, workloads, findings, otherSeverities };
}

function allows(wanted: string | undefined, value: string | undefined): boolean {
  return wanted === undefined || wanted === value;
}

const searchedTexts = new WeakMap<object, string>();

function searchedTextOf(entry: WorkloadEntry | FindingEntry, page: CheckPage): string {
  return getOrCreate(searchedTexts, entry, () => {
    if (!('rule' in entry))
      return `${entry.id} ${entry.owner} ${entry.environment ?? ''}`.toLowerCase();
    const { rule, message, object, owners, lines, workloads } = entry;
    const places = lines.map(({ place }) => place);
    const ids = workloads.map((at) => page.workloads[at]?.id);
    return [rule, message, object, ...owners, ...places, ...ids].join(' ').toLowerCase();
  });
}
