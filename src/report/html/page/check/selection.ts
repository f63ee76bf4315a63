import { getOrCreate } from '../../../../base/collections.ts';
import type {
  ChangeEntry,
  CheckPage,
  FindingEntry,
  Severity,
  WorkloadEntry,
} from '../../check-page.ts';
import { allows, findingInView, isInView } from './narrowing.ts';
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
  readonly changes: readonly ChangeEntry[];
  readonly worse: readonly ChangeEntry[];
  /** How many findings only the severity filter hides. */
  readonly otherSeverities: number;
}

export function select(page: CheckPage, view: View): Selection {
  const { operation, rule, search = '' } = view;
  const scope = {
    workloads: page.workloads.filter((each) => isInView(each, view)),
    findings: page.findings.flatMap((each) => findingInView(each, view, page) ?? []),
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
  const isChangeShown = (change: ChangeEntry) => {
    // A workload without a row has no known owner, so no team's view hides its change.
    const owner = page.workloads[change.workload ?? -1]?.owner ?? view.owner;
    const text = [change.name, change.unit, change.environment, owner, change.text]
      .join(' ')
      .toLowerCase();
    return isInView({ ...change, owner }, view) && words.every((word) => text.includes(word));
  };
  const changes = page.comparison?.changes.filter(isChangeShown) ?? [];
  const worse = page.comparison?.worse.filter(isChangeShown) ?? [];
  return { page, view, severities, scope, workloads, findings, changes, worse, otherSeverities };
}

const searchedTexts = new WeakMap<object, string>();

function searchedTextOf(entry: WorkloadEntry | FindingEntry, page: CheckPage): string {
  return getOrCreate(searchedTexts, entry, () => {
    if (!('rule' in entry))
      return `${entry.id} ${entry.owner} ${entry.environment ?? ''}`.toLowerCase();
    const { rule, message, object, owners, environments, lines, workloads } = entry;
    const places = lines.map(({ place }) => place);
    const ids = workloads.map((at) => page.workloads[at]?.id);
    return [rule, message, object, ...owners, ...environments, ...places, ...ids]
      .join(' ')
      .toLowerCase();
  });
}
