import { append, getOrCreate } from '../../base/collections.ts';
import { isMapping } from '../../base/field.ts';
import { readBudget } from '../../kube/disruption/budget.ts';
import { makesPods, readWorkload } from '../../kube/kinds/registry.ts';
import { LabelIndex } from '../../kube/objects/label-index.ts';
import { type KubeObject, typeOf } from '../../kube/objects/object.ts';
import type { Selector } from '../../kube/objects/selector.ts';
import { readService } from '../../kube/objects/service.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { ManifestFile, SetUp } from './set-ups.ts';

/** An object, with its place and the objects that a rule may read together with it. */
export interface LinkedObject {
  readonly object: KubeObject;
  readonly file: ManifestFile;
  readonly setUp: SetUp;
  readonly isWorkload: boolean;
  readonly outgoing: Link[];
  readonly incoming: Link[];
}

export interface Link {
  readonly from: LinkedObject;
  readonly to: LinkedObject;
  readonly isBySelector: boolean;
  /** Whether it leads into an unrelated set-up, because nothing nearer matched. */
  readonly isAcross: boolean;
}

type Query =
  | { readonly selector: Selector }
  | { readonly name: string; readonly kind?: unknown; readonly mayBeWorkload?: boolean };

/** The name under which a namespace's limits are indexed, since they apply without being named. */
const LIMITS = '*';

/**
 * Links each object to those that it selects or names. It looks in the object's own set-up and in
 * those above and within it, and only looks further if nothing there matches.
 */
export function linkObjects(setUps: readonly SetUp[]): LinkedObject[] {
  const all = setUps.flatMap((setUp) =>
    setUp.files.flatMap((file) =>
      file.objects.map((object): LinkedObject => {
        return { object, file, setUp, isWorkload: makesPods(object), outgoing: [], incoming: [] };
      }),
    ),
  );
  const own = new Map<SetUp, TargetIndex>();
  const inner = new Map<SetUp, TargetIndex>();
  for (const each of all) {
    const workload = each.isWorkload ? readWorkload(each.object) : undefined;
    getOrCreate(own, each.setUp, () => new TargetIndex()).add(each, workload);
    for (const outer of each.setUp.above)
      getOrCreate(inner, outer, () => new TargetIndex()).add(each, workload);
  }

  const unmatched: [LinkedObject, Query][] = [];
  for (const from of all) {
    const { setUp } = from;
    const near = [inner.get(setUp), ...[setUp, ...setUp.above].map((each) => own.get(each))];
    for (const query of queriesOf(from)) {
      const targets = near.flatMap((index) => index?.find(from, query) ?? []);
      for (const to of targets) link(from, to, query, false);
      if (targets.length === 0) unmatched.push([from, query]);
    }
  }

  // What a workload of its own set-up uses belongs to that set-up, and not to a rival.
  const used = new Set(all.filter((each) => each.incoming.some(({ from }) => from.isWorkload)));
  for (const [from, query] of unmatched) {
    const root = from.setUp.above.at(-1);
    const isPlaced = !from.isWorkload && from.outgoing.some(leadsToPodsNearby);
    if (!root || isPlaced || from.object.isLive) continue;
    for (const to of inner.get(root)?.find(from, query) ?? [])
      if (!to.object.isLive && !(from.isWorkload && used.has(to))) link(from, to, query, true);
  }
  return all;
}

function leadsToPodsNearby({ to, isAcross }: Link): boolean {
  return to.isWorkload && !isAcross;
}

function link(from: LinkedObject, to: LinkedObject, query: Query, isAcross: boolean): void {
  const made = { from, to, isBySelector: 'selector' in query, isAcross };
  from.outgoing.push(made);
  to.incoming.push(made);
}

class TargetIndex {
  readonly #byName = new Map<string, LinkedObject[]>();
  readonly #podsByNamespace = new Map<string, LabelIndex<LinkedObject>>();

  add(target: LinkedObject, workload: Workload | undefined): void {
    const { kind, namespace, name } = target.object;
    const isLimit = kind === 'LimitRange' || kind === 'ResourceQuota';
    append(this.#byName, `${namespace}/${isLimit ? LIMITS : name}`, target);
    if (!workload) return;
    const pods = getOrCreate(
      this.#podsByNamespace,
      namespace,
      () => new LabelIndex<LinkedObject>(),
    );
    pods.add(target, workload.pod.labels);
  }

  find(from: LinkedObject, query: Query): LinkedObject[] {
    const { namespace } = from.object;
    if ('selector' in query) {
      const selected = this.#podsByNamespace.get(namespace)?.selectPossible(query.selector) ?? [];
      return selected.filter((each) => each !== from);
    }
    return [namespace, '']
      .flatMap((scope) => this.#byName.get(`${scope}/${query.name}`) ?? [])
      .filter(({ object, isWorkload }) =>
        query.kind === undefined
          ? object.kind !== from.object.kind && (!isWorkload || query.mayBeWorkload)
          : object.kind === query.kind,
      );
  }
}

function queriesOf({ object, isWorkload }: LinkedObject): Query[] {
  const queries = [
    ...namesIn(object.field.valueAt('spec'), 'spec'),
    ...namesIn(object.field.valueAt('metadata', 'ownerReferences'), 'ownerReferences'),
  ];
  if (isWorkload) queries.push({ name: object.namespace, kind: 'Namespace' }, { name: LIMITS });
  const selector = selectorOf(object);
  return selector ? [...queries, { selector }] : queries;
}

function selectorOf(object: KubeObject): Selector | undefined {
  const type = typeOf(object);
  if (type === 'Service') return readService(object).selector;
  if (type === 'PodDisruptionBudget') return readBudget(object).selector;
  return readWorkload(object)?.selector;
}

/**
 * Finds references by the API's conventions, so that it needs no list of fields: a `name` in a mapping
 * of its own, or a key such as `claimName`. The `name` of a list's item is what the item is called,
 * unless the list holds references.
 */
function* namesIn(value: unknown, parentKey: string, isItem = false): Generator<Query> {
  if (Array.isArray(value)) for (const item of value) yield* namesIn(item, parentKey, true);
  if (!isMapping(value) || parentKey === 'metadata') return;
  for (const [key, child] of Object.entries(value)) {
    if (typeof child !== 'string') yield* namesIn(child, key);
    else if (key.endsWith('Name')) yield { name: child };
    else if (key === 'name' && (!isItem || /Ref(erence)?s$/.test(parentKey)))
      yield { name: child, kind: value.kind, mayBeWorkload: parentKey.endsWith('TargetRef') };
  }
}
