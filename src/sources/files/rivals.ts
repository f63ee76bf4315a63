import { isDeepStrictEqual } from 'node:util';
import { append, getOrCreate } from '../../base/collections.ts';
import { makesPods } from '../../kube/kinds/registry.ts';
import { identityOf, type KubeObject } from '../../kube/objects/object.ts';

/** Says whether two objects with a role in common cannot both be meant for one cluster. */
export type Rivalry = (a: KubeObject, b: KubeObject) => boolean;

/** Two manifests are rivals unless they are equal copies. */
export const differ: Rivalry = (a, b) =>
  a !== b &&
  // A manifest that leaves its namespace to the default equals one that spells it out.
  !isDeepStrictEqual(withoutNamespace(a), withoutNamespace(b));

function withoutNamespace({ field }: KubeObject): unknown {
  return Object.assign({}, field.value, {
    metadata: Object.assign({}, field.valueAt('metadata'), { namespace: undefined }),
  });
}

/**
 * Returns the roles that only one object of a cluster can fill. One is its identity. A workload also
 * fills the role of its name and selector, since a Deployment and a StatefulSet that share both are
 * two ways to run one application.
 */
export function rolesOf(object: KubeObject): string[] {
  // Every app of a namespace may declare it in its own way, and still be applied beside the others.
  const identity = object.kind === 'Namespace' ? undefined : identityOf(object);
  if (identity === undefined) return [];
  const selector = makesPods(object) && object.field.valueAt('spec', 'selector');
  return selector && object.field.valueAt('spec', 'template') && !object.isLive
    ? [identity, `${object.namespace}/${object.name} ${JSON.stringify(selector)}`]
    : [identity];
}

export interface Holder {
  readonly objects: readonly KubeObject[];
}

/**
 * Returns the holders that have a rival in another holder, each with its contested objects. Holders of
 * equal copies of a workload are rivals only if each adds something of its own, as two environments
 * with different budgets do.
 */
export function rivalsAmong<Each extends Holder>(
  holders: readonly Each[],
  areRivals: Rivalry = differ,
): Map<Each, KubeObject[]> {
  const rivals = new Map<Each, KubeObject[]>();
  if (holders.length < 2) return rivals;
  const byRole = new Map<string, { holder: Each; object: KubeObject }[]>();
  for (const holder of holders)
    for (const object of holder.objects)
      for (const role of rolesOf(object)) append(byRole, role, { holder, object });
  const areCopies = copyTest();
  for (const claims of byRole.values()) {
    const [first] = claims;
    if (!first || claims.every(({ holder }) => holder === first.holder)) continue;
    const isContested =
      claims.some(({ object }) => object !== first.object && areRivals(first.object, object)) ||
      (makesPods(first.object) && !areCopies(claims.map(({ holder }) => holder)));
    if (!isContested) continue;
    for (const { holder, object } of claims) append(rivals, holder, object);
  }
  return rivals;
}

/** Returns a test of whether the largest of some holders has every object of the others. */
function copyTest(): (holders: readonly Holder[]) => boolean {
  const identities = new Map<Holder, Set<string | undefined>>();
  const answers = new Map<Holder, Map<Holder, boolean>>();
  const holdsAll = (whole: Holder, part: Holder) => {
    const held = getOrCreate(identities, whole, () => new Set(whole.objects.map(identityOf)));
    const known = getOrCreate(answers, whole, () => new Map<Holder, boolean>());
    return getOrCreate(known, part, () => part.objects.every((each) => held.has(identityOf(each))));
  };
  return (holders) => {
    const largest = holders.reduce((a, b) => (b.objects.length > a.objects.length ? b : a));
    return holders.every((each) => holdsAll(largest, each));
  };
}
