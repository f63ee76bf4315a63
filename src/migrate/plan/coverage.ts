import { unique } from '../../base/collections.ts';
import { list } from '../../base/words.ts';
import { WORKLOAD_KINDS } from '../../kube/kinds/registry.ts';
import type { Labels } from '../../kube/objects/labels.ts';
import { type KubeObject, titleOf } from '../../kube/objects/object.ts';
import { match, readSelector, selects } from '../../kube/objects/selector.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { isSameRef, refOf } from '../objects.ts';
import { reliesOn } from './goal.ts';
import { Selection } from './selection.ts';
import type { Situation } from './situation.ts';

/** A moment of a migration: the selectors that have changed by then, and the labels of its pods. */
export interface Moment {
  readonly selections: readonly Selection[];
  readonly pods: readonly Labels[];
}

/** Reports pods that would lose their Service or budget, or gain a Service or a second budget. */
export function coverageFaults(moments: readonly Moment[], situation: Situation): string[] {
  const { inventory, workload: own } = situation;
  const { namespace } = own.object;
  const selecting = [...inventory.services, ...inventory.budgets].filter(
    ({ object, selector }) => selector && object.namespace === namespace,
  );
  const neighbours = inventory.workloads.filter(
    (each) => each !== own && each.pod.namespace === namespace && inventory.hasPods(each),
  );

  const faultsAt = ({ selections, pods }: Moment) => {
    const now = selecting.map(({ object }) => {
      const before = Selection.of(object);
      const after = selections.find(({ ref }) => isSameRef(ref, before.ref)) ?? before;
      return { object, before, after };
    });
    const faultsOf = (workload: Workload, labels: Labels) => {
      const had = now
        .filter(({ before }) => before.selects(workload.pod.labels))
        .map(({ object }) => object);
      const has = now.filter(({ after }) => after.selects(labels)).map(({ object }) => object);
      return coverageChanges(workload, had, has, situation);
    };
    return [
      ...pods.flatMap((labels) => faultsOf(own, labels)),
      ...neighbours.flatMap((each) => faultsOf(each, each.pod.labels)),
    ];
  };
  return unique(moments.flatMap(faultsAt));
}

function coverageChanges(
  workload: Workload,
  had: readonly KubeObject[],
  has: readonly KubeObject[],
  situation: Situation,
): string[] {
  const pods = `The pods of ${titleOf(workload.object)}`;
  const isBudget = ({ kind }: KubeObject) => kind !== 'Service';
  const budgets = has.filter(isBudget);
  const isOwn = workload === situation.workload;
  const lost = had.filter(
    (each) => !has.includes(each) && (isOwn || reliesOn(workload, each, situation)),
  );
  const gained = has.filter((each) => !had.includes(each));
  return [
    ...lost
      .filter((each) => !isBudget(each) || budgets.length === 0)
      .map((each) => `${pods} would lose ${titleOf(each)}.`),
    ...gained
      .filter((each) => !isBudget(each))
      .map((each) => `${pods} would get the traffic of ${titleOf(each)}.`),
    ...(gained.some(isBudget) && budgets.length > 1
      ? [`${pods} would be under ${list(budgets.map(titleOf))}, and could not be evicted.`]
      : []),
    ...(gained.some(isBudget) && !workload.isScalable && workload.kind !== 'Pod'
      ? [
          `${pods} would come under ${list(budgets.map(titleOf))}, which would then allow no eviction.`,
        ]
      : []),
  ];
}

/** A Deployment leaves ReplicaSets behind, and the others leave pods and revisions. */
const ADOPTERS = {
  ofReplicaSets: WORKLOAD_KINDS.filter((kind) => kind.replicaSetHashLabel).map(
    ({ resource }) => resource.kind,
  ),
  ofPods: ['DaemonSet', 'StatefulSet', 'ReplicaSet', 'ReplicationController', 'Job'],
};

/** Reports other controllers that would adopt the orphans, and stop them as old or surplus. */
export function adoptionFaults(
  orphaned: readonly Labels[],
  { inventory, workload: own }: Situation,
): string[] {
  const kinds = own.kind === 'Deployment' ? ADOPTERS.ofReplicaSets : ADOPTERS.ofPods;
  return inventory.workloads
    .filter(
      (each) =>
        each !== own && each.pod.namespace === own.pod.namespace && kinds.includes(each.kind),
    )
    .filter(({ selector }) => orphaned.some((labels) => selects(selector, labels)))
    .map(
      ({ object }) =>
        `${titleOf(object)} also selects the pods of ${titleOf(own.object)}, and would adopt and stop them once they are orphaned. Narrow its selector first, or move one of the two side by side, with --name.`,
    );
}

/** Pods that fall out of a network policy, or into one, may lose their traffic. */
export function policyFaults(
  after: Labels,
  { networkPolicies = [], workload }: Situation,
): string[] {
  return networkPolicies.flatMap((policy) => {
    const selectors = [...policy.get('spec').descendants()]
      .filter(({ key }) => key === 'podSelector')
      .map((field) => readSelector(field) ?? []);
    const differs = selectors.some(
      (selector) => match(selector, workload.pod.labels) !== match(selector, after),
    );
    return differs
      ? `NetworkPolicy ${refOf(policy).name} treats the new labels differently from the old. Make it select labels that stay, or both, first.`
      : [];
  });
}
