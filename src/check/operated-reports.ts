// Rules see what an operator makes as they see anything else. Here their reports are put in its terms.
import { isFieldChange } from '../base/change.ts';
import { Field, formatPath } from '../base/field.ts';
import { isMade, writtenFieldOf } from '../base/made.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { referencedOwnersOf, titleOf } from '../kube/objects/object.ts';
import type { Operator, Remedies } from '../kube/workloads/operator.ts';
import {
  hasKnownOperator,
  mayBeMovedByOperator,
  type Workload,
} from '../kube/workloads/workload.ts';
import { type Need, readsWhatOperatorsDecide } from '../rules/needs.ts';
import type { Fix, Mark, Report, Rule } from '../rules/rule.ts';

/** The first of these that a rule reads says what its findings are about. */
const REMEDY_BY_NEED: readonly (readonly [Need, keyof Remedies])[] = [
  ['poddisruptionbudgets', 'looserBudget'],
  ['placement', 'placement'],
  ['resources', 'resources'],
];

/** Returns the report as the user of an operator can act on it, or undefined if there is nothing to act on. */
export function inOperatorTerms(
  report: Report,
  rule: Rule,
  workloads: readonly Workload[],
  inventory: Inventory,
): Report | undefined {
  const { object, marks } = report;
  const maker =
    workloads.find((each) => each.object === object)?.operator ?? inventory.operatorOf(object);
  if (!maker && !workloads.some(({ operator }) => operator)) return report;

  const isKnown = maker ? maker.name : workloads.every(hasKnownOperator);
  if (isKnown && readsWhatOperatorsDecide(rule.needs)) return undefined;
  const isAboutWorkload = workloads.some((each) => each.object === object);
  // Good practice for its budgets and Services is the operator's business.
  if (maker && !isAboutWorkload && report.severity === 'advice') return undefined;

  const resource = maker && inventory.find(maker.owner.type, object.namespace, maker.owner.name);
  const [first, ...others] = [atWrittenField(marks[0]), ...marks.slice(1).map(atWrittenField)];
  const isUncertain =
    rule.operation === 'drain' && report.severity === 'error' && mayBeMovedByOperator(workloads);
  return {
    ...report,
    severity: isUncertain ? 'warning' : report.severity,
    object:
      resource && (isMade(object.field) || resource.field === object.field) ? resource : object,
    workloads,
    marks: [first, ...others.filter((each) => !isSameField(each, first))],
    help: maker ? helpOf(report, rule, maker) : report.help,
    fix:
      (!maker || resource?.field === object.field) && editsOnlyWritten(report.fix, maker)
        ? report.fix
        : undefined,
  };
}

function atWrittenField(mark: Mark): Mark {
  return mark.at instanceof Field ? { ...mark, at: writtenFieldOf(mark.at) } : mark;
}

/** One field of a custom resource may decide several made ones. */
function isSameField({ at: one }: Mark, { at: other }: Mark): boolean {
  return (
    one instanceof Field &&
    other instanceof Field &&
    one.origin === other.origin &&
    formatPath(one.path) === formatPath(other.path)
  );
}

function helpOf({ help, helpUnder, object }: Report, { needs }: Rule, operator: Operator): string {
  if (helpUnder) return helpUnder(operator);
  const remedy = REMEDY_BY_NEED.find(([need]) => needs.includes(need))?.[1];
  if (remedy === 'looserBudget') return operator.remedies[remedy];
  if (remedy) return `${help}; ${operator.remedies[remedy]}`;
  const { owner } = operator;
  return object.controller || referencedOwnersOf(object).length > 0
    ? `${help}; ask for that in ${titleOf(owner)}, whose operator undoes other edits`
    : help;
}

/** Whether a fix edits only fields that the user wrote, and adds nothing beside an operator's custom resource. */
function editsOnlyWritten(fix: Fix | undefined, maker: Operator | undefined): boolean {
  const isAllowed = (change: Fix['changes'][number]): boolean => {
    if (change.type === 'choice') return change.ways.flat().every(isAllowed);
    return isFieldChange(change) ? !isMade(change.field) : !maker;
  };
  return fix?.changes.every(isAllowed) ?? false;
}
