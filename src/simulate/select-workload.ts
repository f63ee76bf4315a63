import { unique } from '../base/collections.ts';
import { InputError } from '../base/problem.ts';
import { anyOf, didYouMean, list } from '../base/words.ts';
import { mayBeWorkload } from '../kube/kinds/naming.ts';
import { WORKLOAD_KINDS } from '../kube/kinds/registry.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { thereAre } from './wording.ts';

export const ROLLING_KINDS = WORKLOAD_KINDS.filter(({ rollsOut }) => rollsOut);

function rolls({ rollsOut }: Workload): boolean {
  return rollsOut;
}

/**
 * @param wanted The workload's name. Default: the only workload that rolls out.
 * @throws InputError
 */
export function findWorkload(
  workloads: readonly Workload[],
  wanted: string | undefined,
  namespace: string | undefined,
): Workload {
  const rolling = workloads.filter(rolls);
  const matching =
    wanted === undefined
      ? rolling
      : workloads.filter(({ object }) => mayBeWorkload(object, wanted));
  const candidates = matching.filter(
    ({ object }) => namespace === undefined || object.namespace === namespace,
  );
  // A name alone may also be that of a hook Job or a CronJob, which nobody means here.
  const meant = candidates.some(rolls) ? candidates.filter(rolls) : candidates;
  const [only, another] = meant;
  if (only && !another) return only;
  if (only) throw new InputError(whichOf(meant));

  const missing = wanted === undefined ? 'workload to roll out' : `workload "${wanted}"`;
  if (matching.length > 0)
    throw new InputError(
      `There is no ${missing} in the namespace ${namespace}, only in ${list(namespacesOf(matching))}.`,
    );
  if (wanted === undefined)
    throw new InputError(
      `There is no ${anyOf(ROLLING_KINDS.map(({ resource }) => resource.kind))} to roll out.`,
    );
  const names = unique(rolling.map(nameOf));
  const spellings = wanted.includes('/') ? names : rolling.map(({ object }) => object.name);
  throw new InputError(
    `There is no ${missing}.${didYouMean(wanted, spellings) || ` ${thereAre(names)}`}`,
  );
}

function whichOf(workloads: readonly Workload[]): string {
  const names = unique(workloads.map(nameOf));
  return names.length === 1
    ? `${list(names)} is in ${list(namespacesOf(workloads))}. Choose one with --namespace.`
    : `Say which to roll out with --workload. ${thereAre(names)}`;
}

function nameOf({ object }: Workload): string {
  return `${object.kind}/${object.name}`;
}

function namespacesOf(workloads: readonly Workload[]): string[] {
  return unique(workloads.map(({ object }) => object.namespace));
}
