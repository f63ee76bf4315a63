import { compareText, groupBy } from '../base/collections.ts';
import type { CheckResult, WorkloadResult } from '../check/result.ts';
import { RULES } from '../rules/catalogue.ts';
import { resourcesAmong } from '../rules/needs.ts';
import { EVERY_WORKLOAD, needOf } from '../rules/scopes.ts';

/** "unseen": what the rule looks at was not seen, so it is not known to comply. */
export type Standing = 'complying' | 'failing' | 'unseen';

export type Tally = Readonly<Record<Standing, number>>;

/** How far the workloads that one rule applies to have come. */
export interface Adoption extends Tally {
  readonly rule: string;
  /** Those with the most left first. */
  readonly owners: readonly OwnerAdoption[];
}

export interface OwnerAdoption extends Tally {
  readonly owner: string;
  readonly left: readonly (Pick<WorkloadResult, 'kind' | 'namespace' | 'name' | 'unit'> & {
    readonly standing: Standing;
  })[];
}

/** Nothing if the rule does not apply to the workload. */
export function standingOf(
  workload: WorkloadResult,
  rule: string,
  scope: string,
): Standing | undefined {
  if (workload.failing.includes(rule)) return 'failing';
  const isInScope = scope === EVERY_WORKLOAD || workload.scopes.includes(scope);
  if (isInScope)
    return workload.unchecked?.includes(rule) || isBlind(workload, rule) ? 'unseen' : 'complying';
  return workload.unseen.includes(needOf(scope) ?? '') ? 'unseen' : undefined;
}

/**
 * @param rules Default: all that ran.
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
    const sum = (standing: Standing) => owners.reduce((total, each) => total + each[standing], 0);
    return {
      rule,
      complying: sum('complying'),
      failing: sum('failing'),
      unseen: sum('unseen'),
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

/** A rule that concludes from what is absent is silent where a cluster did not list that. */
function isBlind({ unseen }: WorkloadResult, rule: string): boolean {
  return NEEDS.get(rule)?.some((resource) => unseen.includes(resource)) ?? false;
}

const NEEDS = new Map<string, string[]>(RULES.map(({ id, needs }) => [id, resourcesAmong(needs)]));
