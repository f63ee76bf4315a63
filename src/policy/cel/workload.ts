import { workloadKindOfType } from '../../kube/kinds/registry.ts';
import type { Role } from '../guard.ts';
import type { GuardedWorkload } from '../kinds.ts';
import { annotationOf, hasController, kindOf } from './object.ts';
import { matches } from './selector.ts';
import { all, any, type Cel, listOf, not, quoted, withBinding } from './syntax.ts';

export interface WorkloadRole extends Role {
  readonly kinds: readonly GuardedWorkload[];
}

/** Returns the labels that a controller adds to pods. A Job's are in its template at admission. */
export function generatedLabelsOf(kind: GuardedWorkload): readonly string[] {
  return kind === 'Job' ? [] : (workloadKindOfType(kind)?.podLabels ?? []);
}

/** Returns the spec that holds the pod template. */
export function specOf({ name, kinds }: WorkloadRole): Cel {
  return kinds.includes('CronJob')
    ? `${name}.spec.?jobTemplate.spec.orValue(${name}.spec)`
    : `${name}.spec`;
}

export function podSpecOf(role: WorkloadRole): Cel {
  return `${specOf(role)}.template.spec`;
}

export function podLabelsOf(role: WorkloadRole): Cel {
  return `${specOf(role)}.template.?metadata.?labels.orValue({})`;
}

export function isSelectedBy(role: WorkloadRole, selector: Cel): Cel {
  const byKind = role.kinds.map((kind) => `${quoted(kind)}: ${listOf(generatedLabelsOf(kind))}`);
  const generated = `{${byKind.join(', ')}}[${kindOf(role.name)}]`;
  return all(
    `has(${selector})`,
    withBinding('labels', podLabelsOf(role), matches(selector, 'labels', generated)),
  );
}

function hookEventsOf({ name }: Role): Cel {
  return `(${annotationOf(name, 'helm.sh/hook')} + ' ' + ${annotationOf(name, 'argocd.argoproj.io/hook')})`;
}

export function isHook(role: Role): Cel {
  return String.raw`${hookEventsOf(role)}.matches('\\w')`;
}

export function runsAtEveryRelease(role: Role): Cel {
  return String.raw`${hookEventsOf(role)}.matches('(-upgrade|Sync)\\b')`;
}

/** Mirrors `isDormant` in kube/workloads/workload.ts. */
export function isDormant(role: Role): Cel {
  return any(
    `${role.name}.spec.?suspend.orValue(false)`,
    `${role.name}.spec.?parallelism.orValue(1) == 0`,
    all(isHook(role), String.raw`!${hookEventsOf(role)}.matches('(-upgrade|Sync|-install)\\b')`),
  );
}

/** Whether a CronJob owns the Job. Refusing one would stop the schedule, with nobody to read why. */
export function isScheduled({ name }: Role): Cel {
  return hasController(name, 'CronJob');
}

/** Whether a workload makes pods without being asked. A CronJob's Job is checked as the CronJob. */
export function makesPods(role: WorkloadRole): Cel {
  return all(
    `${role.name}.spec.?replicas.orValue(1) > 0`,
    not(isDormant(role)),
    ...(role.kinds.includes('Job') ? [not(isScheduled(role))] : []),
  );
}

/** Whether a Job has finished and will not run again, so its pods may have gone with their node. */
export function isFinishedForGood(role: Role): Cel {
  return all(
    `${role.name}.?status.?conditions.orValue([]).exists(condition, condition.type in ['Complete', 'Failed'] && condition.status == 'True')`,
    not(runsAtEveryRelease(role)),
  );
}

/** Mirrors `removesFinishedPods` in kube/workloads/workload.ts. */
export function removesFinishedPods(role: WorkloadRole): Cel {
  return any(
    `has(${specOf(role)}.ttlSecondsAfterFinished)`,
    `${role.name}.spec.?successfulJobsHistoryLimit.orValue(1) == 0`,
    `${annotationOf(role.name, 'helm.sh/hook-delete-policy')}.contains('hook-succeeded')`,
    `${annotationOf(role.name, 'argocd.argoproj.io/hook-delete-policy')}.contains('HookSucceeded')`,
  );
}
