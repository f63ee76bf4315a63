import type { KubeObject } from '../kube/object.ts';
import type { Workload } from '../kube/workload.ts';
import { InputError } from '../source/problem.ts';
import { didYouMean, list } from '../source/words.ts';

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

/** @throws InputError */
export function findWorkload(
  workloads: readonly Workload[],
  wanted: string | undefined,
  namespace: string | undefined,
): Workload {
  const nameOf = ({ object }: Workload) => `${object.kind}/${object.name}`;
  const rolling = workloads.filter(({ kind }) =>
    /^(Deployment|StatefulSet|DaemonSet|Rollout)$/.test(kind),
  );
  const matching =
    wanted === undefined
      ? rolling
      : workloads.filter(({ object }) => mayBeWorkload(object, wanted));
  const inNamespace = matching.filter(
    ({ object }) => object.namespace === (namespace ?? object.namespace),
  );
  const [only, another] = inNamespace;
  if (only && !another) return only;

  const names = rolling.map(nameOf);
  if (!only) {
    const place = namespace === undefined ? '' : ` in the namespace ${namespace}`;
    const hint =
      matching.length > 0
        ? ` It is in ${list(matching.map(({ object }) => object.namespace))}.`
        : didYouMean(wanted ?? '', names) ||
          ` There ${names.length === 1 ? 'is' : 'are'} ${list(names, 6) || 'none that rolls'}.`;
    throw new InputError(`There is no ${wanted ?? 'workload to roll out'}${place}.${hint}`);
  }
  if (inNamespace.every((each) => nameOf(each) === nameOf(only)))
    throw new InputError(
      `${nameOf(only)} is in ${list(inNamespace.map(({ object }) => object.namespace))}. Choose one with --namespace.`,
    );
  throw new InputError(
    `Say which to roll out with --workload: ${list(inNamespace.map(nameOf), 6)}.`,
  );
}
