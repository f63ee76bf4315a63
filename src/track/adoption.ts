import { compareText, groupBy, sum } from '../base/collections.ts';
import type { CheckResult, WorkloadResult } from '../check/result.ts';
import { RULES } from '../rules/catalogue.ts';
import { resourcesOf } from '../rules/needs.ts';
import { EVERY_WORKLOAD, needOf } from '../rules/scopes.ts';

/** For each rule, the entries of a workload's `unseen` that leave its compliance unknown. */
const DECIDING_INPUTS = new Map<string, readonly string[]>(
  RULES.map(({ id, needs, firesOnAbsenceOf }) => [
    id,
    [
      ...needs.filter((need) => need === 'image' || need === 'source'),
      ...(firesOnAbsenceOf ? resourcesOf(firesOnAbsenceOf) : []),
    ],
  ]),
);

/** "unseen" means that the rule's input was not seen, so compliance is not known. */
export type Standing = 'complying' | 'failing' | 'unseen';

export type Tally = Readonly<Record<Standing, number>>;

/** How many of the workloads that one rule applies to comply with it. */
export interface Adoption extends Tally {
  readonly rule: string;
  /** The owners, with those that have the most failing workloads first. */
  readonly owners: readonly OwnerAdoption[];
}

export interface OwnerAdoption extends Tally {
  readonly owner: string;
  readonly left: readonly (Pick<WorkloadResult, 'kind' | 'namespace' | 'name' | 'unit'> & {
    readonly standing: Standing;
  })[];
}

/** Returns `undefined` if the rule does not apply to the workload. */
export function standingOf(
  workload: WorkloadResult,
  rule: string,
  scope: string,
): Standing | undefined {
  if (workload.failing.includes(rule)) return 'failing';
  const isInScope = scope === EVERY_WORKLOAD || workload.scopes.includes(scope);
  if (isInScope)
    return workload.unchecked?.includes(rule) || lacksNeed(workload, rule) ? 'unseen' : 'complying';
  const need = needOf(scope);
  // Without the image, the source is not seen either.
  return workload.unseen.some((each) => each === need || (need === 'source' && each === 'image'))
    ? 'unseen'
    : undefined;
}

/**
 * @param rules The ids of the rules to count. Default: all that ran.
 * @example
 * const [{ complying, failing, unseen }] = adoptionOf(await check(), ['retired-npm-flag']);
 */
export function adoptionOf(result: CheckResult, rules = Object.keys(result.rules)): Adoption[] {
  const byOwner = [...groupBy(result.workloads, ({ owner }) => owner)];
  return rules.flatMap((rule) => {
    const scope = Object.hasOwn(result.rules, rule) ? result.rules[rule] : undefined;
    if (scope === undefined) return [];
    const owners = byOwner
      .map(([owner, workloads]) => adoptionBy(owner, workloads, rule, scope))
      .filter((each) => totalOf(each) > 0);
    const total = (standing: Standing) => sum(owners.map((each) => each[standing]));
    return {
      rule,
      complying: total('complying'),
      failing: total('failing'),
      unseen: total('unseen'),
      owners: owners.toSorted(
        (a, b) => b.failing - a.failing || b.unseen - a.unseen || compareText(a.owner, b.owner),
      ),
    };
  });
}

export function totalOf({ complying, failing, unseen }: Tally): number {
  return complying + failing + unseen;
}

function adoptionBy(
  owner: string,
  workloads: readonly WorkloadResult[],
  rule: string,
  scope: string,
): OwnerAdoption {
  const tally = { complying: 0, failing: 0, unseen: 0 };
  const left: OwnerAdoption['left'][number][] = [];
  for (const workload of workloads) {
    const standing = standingOf(workload, rule, scope);
    if (standing) tally[standing]++;
    const { kind, namespace, name, unit } = workload;
    if (standing && standing !== 'complying') left.push({ kind, namespace, name, unit, standing });
  }
  return { owner, ...tally, left };
}

/** A rule is also silent on a container that it could not read, or if a cluster did not list what it misses. */
function lacksNeed({ unseen }: WorkloadResult, rule: string): boolean {
  return DECIDING_INPUTS.get(rule)?.some((resource) => unseen.includes(resource)) ?? false;
}
