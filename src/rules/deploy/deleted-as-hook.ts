import { getOrCreate } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { installerOf } from '../../inventory/installer.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Installer } from '../../kube/objects/apply-order.ts';
import { hookOf } from '../../kube/objects/hook.ts';
import { annotationOf, identityOf, type KubeObject, titleOf } from '../../kube/objects/object.ts';
import { claimsOf } from '../../kube/pods/pod.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { defineRule, mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';

export const deletedAsHook = defineRule({
  id: 'deleted-as-hook',
  operation: 'deploy',
  stake: 'data',
  scope: 'long-running',
  needs: ['annotations', 'install-order'],
  mightFire: (workload, { inventory }) =>
    workload.isLongRunning && installerOf(workload.object, inventory) !== undefined,
  severities: ['warning'],
  what: 'A long-running workload, or its Service or claim, is a hook that Helm or Argo CD runs at every release. A workload that is removed once the hook succeeds is exempt, and so is a DaemonSet with no Service, since those pull images or prepare nodes.',
  why: 'A hook is never updated: the old object is deleted, and a new one is created. So all pods stop at once, whatever their strategy and budget say, and a Service gets a new address. The deletion of a claim hangs while pods use it, and then takes the data. `helm.sh/resource-policy: keep` does not prevent that.',
  example: `
  kind: Deployment
  metadata:
    name: web
-   annotations:
-     helm.sh/hook: post-install,post-upgrade`,
  fix: {
    note: 'Helm does not own what a hook made. Before the next upgrade, give the live object the label app.kubernetes.io/managed-by: Helm and the annotations meta.helm.sh/release-name and release-namespace.',
  },

  *check({ inventory }) {
    const reports = new Map<KubeObject, Report & { workloads: Workload[] }>();
    for (const workload of inventory.workloads) {
      const installer = workload.isLongRunning && installerOf(workload.object, inventory);
      if (!installer || workload.kind === 'Pod' || !inventory.hasPods(workload)) continue;
      if (isExempt(workload, inventory)) continue;
      for (const { object, outcome } of vitalObjectsOf(workload, inventory)) {
        if (!isRecreated(object, installer)) continue;
        getOrCreate(reports, object, () => ({
          severity: 'warning' as const,
          object,
          workloads: [],
          message: `At each release, ${installer} deletes ${nameOf(object)} because it is a hook, so ${outcome}.`,
          marks: [mark(hookFieldOf(object), 'is deleted and created anew, never updated')] as const,
          help: `make ${titleOf(object)} an ordinary object, without the hook annotation`,
        })).workloads.push(workload);
      }
    }
    yield* reports.values();
  },
});

function isExempt(workload: Workload, inventory: Inventory): boolean {
  const { hook, controller } = workload;
  if (!hook) return false;
  if (hook.isDeletedOnSuccess || hook.runs === 'on-request') return true;
  return controller === 'daemon' && inventory.trafficServicesOf(workload).length === 0;
}

/** Lists the objects that a workload cannot do without, each with what its deletion costs. */
function vitalObjectsOf(workload: Workload, inventory: Inventory) {
  const { object, pod } = workload;
  return [
    { object, outcome: 'all of its pods stop at once' },
    ...inventory.trafficServicesOf(workload).map((service) => ({
      object: service.object,
      outcome: 'its clients lose its address',
    })),
    ...claimsOf(pod)
      .flatMap(
        (name) => inventory.find('PersistentVolumeClaim', pod.namespace, name.text() ?? '') ?? [],
      )
      .map((claim) => ({ object: claim, outcome: 'the release hangs or the data is lost' })),
  ];
}

/** Argo CD cannot tell an install from an upgrade, so it runs the hooks of an install each time. */
function isRecreated(object: KubeObject, installer: Installer): boolean {
  const hook = hookOf(object);
  if (!hook || identityOf(object) === undefined) return false;
  if (!hook.isDeletedBeforeCreation && !hook.isDeletedOnSuccess) return false;
  return installer === 'Argo CD' ? hook.runs !== 'on-request' : hook.runs === 'every-release';
}

function hookFieldOf({ field }: KubeObject): Field {
  const own = annotationOf(field, 'argocd.argoproj.io/hook');
  return own.isSet ? own : annotationOf(field, 'helm.sh/hook');
}
