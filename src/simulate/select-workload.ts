import type { KubeObject } from '../kube/object.ts';
import type { Workload } from '../kube/workload.ts';
import { unique } from '../source/collections.ts';
import { InputError } from '../source/problem.ts';
import { didYouMean, list } from '../source/words.ts';
import { thereAre } from './wording.ts';

const SHORT_KINDS = new Map([
  ['deploy', 'deployment'],
  ['sts', 'statefulset'],
  ['ds', 'daemonset'],
  ['ro', 'rollout'],
]);

/** @param wanted KIND/NAME with the kind spelt in any way that kubectl takes, or NAME alone. */
export function mayBeWorkload({ kind, name }: KubeObject, wanted: string): boolean {
  const slash = wanted.indexOf('/');
  const written = wanted.slice(0, Math.max(0, slash)).toLowerCase().replace(/\..*/, '');
  const wantedKind = SHORT_KINDS.get(written) ?? written.replace(/s$/, '');
  return name === wanted.slice(slash + 1) && (slash === -1 || wantedKind === kind.toLowerCase());
}

export function rolls({ kind }: Workload): boolean {
  return /^(Deployment|StatefulSet|DaemonSet|Rollout)$/.test(kind);
}

/**
 * @param wanted Without it, the only workload that rolls.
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
    throw new InputError('There is no Deployment, StatefulSet, DaemonSet or Rollout to roll out.');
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
