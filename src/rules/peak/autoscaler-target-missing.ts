import { set } from '../../base/change.ts';
import { groupBy } from '../../base/collections.ts';
import { isPlaceholder, mayEqual } from '../../base/placeholder.ts';
import { list, nearest } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { SCALABLE_RESOURCES } from '../../kube/kinds/registry.ts';
import { typeOfResource } from '../../kube/objects/api-resource.ts';
import { identity, titleOf } from '../../kube/objects/object.ts';
import { apiVersionIn } from '../../kube/versions/api-versions.ts';
import type { KubeVersion } from '../../kube/versions/version.ts';
import {
  type Autoscaler,
  BUILT_IN_SCALABLE_KINDS,
  cannotScale,
  hasWrongGroup,
  type ScaleTarget,
} from '../../kube/workloads/autoscaler.ts';
import { defineRule, type Fix, mark, type Report } from '../rule.ts';
import { nameOf, titlesOf } from '../wording.ts';

const WITHOUT_REPLICAS = /^(DaemonSet|Job|CronJob|Pod|Service)$/i;

export const autoscalerTargetMissing = defineRule({
  id: 'autoscaler-target-missing',
  operation: 'peak',
  stake: 'uptime',
  scope: 'autoscaled',
  needs: ['horizontalpodautoscalers'],
  firesOnAbsenceOf: 'workloads',
  severities: ['error', 'warning'],
  what: "An autoscaler's target cannot be scaled by it. It is an error when the kind is misspelt (all lower case does resolve) or has no replicas, when the group of its `apiVersion` is wrong or missing (the version does not matter), or when two autoscalers share a target. It is a warning when the target is not in the unit.",
  why: 'The API server accepts the autoscaler, and only its status says that it does nothing. The workload meets the peak with the pods that it has.',
  example: `
  kind: StatefulSet
  ---
  kind: HorizontalPodAutoscaler
  spec:
    scaleTargetRef:
      apiVersion: apps/v1
-     kind: Statefulset
+     kind: StatefulSet
      name: web`,
  fix: {
    safety: 'unsafe',
    note: 'The autoscaler then starts to scale, within bounds that have never been in force. It removes pods at once if there are more than its maximum. Of two autoscalers with one target, one is changed only if it is named after a workload that has none.',
  },

  *check({ inventory, targetVersion }) {
    const resolving: Autoscaler[] = [];
    for (const autoscaler of inventory.autoscalers) {
      if (!autoscaler.target.isKnown) continue;
      const report =
        unscalableTarget(autoscaler, inventory) ?? targetInWrongGroup(autoscaler, targetVersion);
      if (report) yield report;
      else resolving.push(autoscaler);
    }
    const byTarget = groupBy(resolving, ({ object, target }) =>
      identity(target.type, object.namespace, target.name),
    );
    for (const [first, ...rivals] of byTarget.values()) {
      const report =
        first && (sharedTarget(first, rivals, inventory) ?? absentTarget(first, inventory));
      if (report) yield report;
    }
  },
});

function unscalableTarget(
  { object, target }: Autoscaler,
  inventory: Inventory,
): Report | undefined {
  // OpenShift has served its DeploymentConfig, which does scale, under plain v1.
  if (!cannotScale(target) || target.kind === 'DeploymentConfig') return undefined;
  const { reason, label, help, meant } = faultOf(target);
  const intended = inventory.find(meant ?? target.type, object.namespace, target.name);
  return {
    severity: 'error',
    object,
    workloads: intended ? inventory.workloadsOf(intended) : [],
    message: `${nameOf(object)} will never scale anything: ${reason}.`,
    marks: [mark(target.field.get('kind'), label)],
    help,
    fix:
      meant?.toLowerCase() === target.kind.toLowerCase()
        ? { summary: help, changes: [set(target.field.get('kind'), meant)] }
        : undefined,
  };
}

function targetInWrongGroup(
  { object, target }: Autoscaler,
  version: KubeVersion,
): Report | undefined {
  if (!hasWrongGroup(target, version)) return undefined;
  const written = target.field.get('apiVersion');
  const wanted = apiVersionIn(version, target.kind);
  const help = `set the target's apiVersion to ${wanted}`;
  return {
    severity: 'error',
    object,
    message: `${nameOf(object)} will never scale anything: the API group ${target.group || 'core'} has no ${target.kind}.`,
    marks: [
      mark(
        written,
        written.isSet
          ? 'the target is looked up in this group'
          : 'has no apiVersion, which means the core group',
      ),
    ],
    ...(target.group === '' &&
      object.kind !== 'ScaledObject' && {
        detail:
          'From Kubernetes 1.34 on, the API server also refuses to create such an autoscaler.',
      }),
    help,
    fix: { summary: help, changes: [set(written, wanted, 'kind')] },
  };
}

interface Fault {
  readonly reason: string;
  readonly label: string;
  readonly help: string;
  readonly meant?: string;
}

function faultOf({ kind, group }: ScaleTarget): Fault {
  if (WITHOUT_REPLICAS.test(kind)) {
    return {
      reason: `a ${kind} cannot be scaled`,
      label: 'has no replica count',
      help: 'point it at a Deployment or a StatefulSet',
    };
  }
  const meant = nearest(kind, BUILT_IN_SCALABLE_KINDS);
  if (meant)
    return { reason: `there is no kind ${kind}`, label: 'misspelt', help: `write ${meant}`, meant };
  return {
    reason: `the API group ${group || 'core'} has no ${kind} that can be scaled`,
    label: 'is looked up in the group of its apiVersion',
    help: 'give the apiVersion and kind exactly as the target has them',
  };
}

function sharedTarget(
  first: Autoscaler,
  rivals: readonly Autoscaler[],
  inventory: Inventory,
): Report | undefined {
  if (rivals.length === 0) return undefined;
  const fix = copiedTargetsFix([first, ...rivals], inventory);
  return {
    severity: 'error',
    object: first.object,
    message: `${titlesOf([first, ...rivals])} conflict: only one autoscaler can scale ${titleOf(first.target)}.`,
    marks: [
      mark(first.target.field, 'scales it'),
      ...rivals.map(({ target }) => mark(target.field, 'and so does this')),
    ],
    detail: 'Kubernetes stops both with AmbiguousSelector, and KEDA refuses a second autoscaler.',
    help: fix?.summary ?? 'keep one autoscaler, with all of the metrics',
    fix,
  };
}

/**
 * An autoscaler that was copied for another workload may have kept its target. That is taken as
 * certain if one is named after the target, and each other in the same way after a workload without any.
 */
function copiedTargetsFix(sharing: readonly Autoscaler[], inventory: Inventory): Fix | undefined {
  for (const original of sharing) {
    const { object, target } = original;
    const at = object.name.indexOf(target.name);
    if (at === -1) continue;
    const [prefix, suffix] = [object.name.slice(0, at), object.name.slice(at + target.name.length)];
    const repointed = sharing.flatMap((copy) => {
      const { name } = copy.object;
      if (copy === original || !name.startsWith(prefix) || !name.endsWith(suffix)) return [];
      const meant = inventory.find(
        target.type,
        object.namespace,
        name.slice(prefix.length, name.length - suffix.length),
      );
      const [workload] = meant ? inventory.workloadsOf(meant) : [];
      return meant && workload && inventory.autoscalersOf(workload).length === 0
        ? { copy, meant }
        : [];
    });
    if (repointed.length < sharing.length - 1) continue;
    return {
      summary: `point ${list(repointed.map(({ copy, meant }) => `${titleOf(copy.object)} at ${titleOf(meant)}`))}`,
      changes: repointed.map(({ copy, meant }) =>
        set(copy.target.field.get('name'), meant.field.get('metadata', 'name')),
      ),
    };
  }
  return undefined;
}

function absentTarget({ object, target }: Autoscaler, inventory: Inventory): Report | undefined {
  if (isPlaceholder(target.name) || inventory.find(target.type, object.namespace, target.name))
    return undefined;
  const candidates = inventory
    .ofType(target.type)
    .filter(({ namespace }) => mayEqual(namespace, object.namespace));
  // A release that was not rendered may hold the target.
  const lacksRelease = inventory.unseen.some(({ code }) => code === 'release-not-followed');
  if (lacksRelease || candidates.some(({ name }) => mayEqual(name, target.name))) return undefined;
  const similar = nearest(
    target.name,
    candidates.map(({ name }) => name),
  );
  const meant =
    SCALABLE_RESOURCES.map((resource) =>
      inventory.find(typeOfResource(resource), object.namespace, target.name),
    ).find((each) => each !== undefined) ?? candidates.find(({ name }) => name === similar);
  // The autoscaler may belong to an alternative that does have its target.
  if (!meant && inventory.unit.pairedByGuess?.includes(object)) return undefined;
  return {
    severity: 'warning',
    object,
    workloads: meant ? inventory.workloadsOf(meant) : [],
    message: `${nameOf(object)} scales nothing unless ${titleOf(target)} is deployed from elsewhere.`,
    marks: [mark(target.field.get('name'), `no such ${target.kind} here`)],
    help: meant
      ? `did you mean ${titleOf(meant)}, of ${meant.apiVersion}?`
      : 'correct the name, kind or namespace of the target',
  };
}
