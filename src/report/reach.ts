import { unique } from '../base/collections.ts';
import { count, list } from '../base/words.ts';
import type { Finding, WorkloadResult } from '../check/result.ts';
import { nameOf } from '../rules/wording.ts';
import { NO_ENVIRONMENT } from '../sources/environment-name.ts';

const MOST_NAMED = 6;

/** Returns a workload's environment, unless that is only named after a unit that nothing deploys. */
export function declaredEnvironmentOf(workload: WorkloadResult): string | undefined {
  return workload.isEnvironmentDeclared ? workload.environment : undefined;
}

/**
 * Says briefly which workloads a finding hits, and where. Each part is absent if the finding's own
 * message and lines already say it.
 * @param quote Marks up a name.
 */
export function reachOf(
  { units, workloads, environments }: Pick<Finding, 'units' | 'workloads' | 'environments'>,
  quote = (name: string) => name,
): { hits: string | undefined; within: string | undefined } {
  const named = (names: readonly string[], most?: number) => list(names.map(quote), most);
  const isShared = units.length > 1;
  const hits = () =>
    `${count(workloads.length, 'workload')}: ${named(workloads.map(nameOf), MOST_NAMED)}`;
  const inUnits = isShared ? named(unique(units)) : undefined;
  return {
    hits: isShared && workloads.length > 1 ? hits() : undefined,
    within: environments?.some((each) => each !== NO_ENVIRONMENT)
      ? named(environments, MOST_NAMED)
      : inUnits,
  };
}
