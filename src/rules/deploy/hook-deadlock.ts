import { append } from '../../base/collections.ts';
import { installerOf } from '../../inventory/installer.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Unit } from '../../inventory/unit.ts';
import { type Installer, isAfter, type Step, stepOf } from '../../kube/objects/apply-order.ts';
import { type KubeObject, titleOf } from '../../kube/objects/object.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { defineRule, mark, type Mark, type Report } from '../rule.ts';
import { nameOf, titlesOf } from '../wording.ts';
import { type Prerequisite, Prerequisites, runsOnce } from './prerequisites.ts';

export const hookDeadlock = defineRule({
  id: 'hook-deadlock',
  operation: 'deploy',
  stake: 'operation',
  scope: 'all',
  needs: ['annotations', 'install-order'],
  mightFire: (workload, { inventory }) => installerOf(workload.object, inventory) !== undefined,
  severities: ['warning'],
  what: 'Pods need something that Helm or Argo CD creates only after they are ready or done. That is a Job that they wait for, or a ConfigMap, Secret, ServiceAccount, claim or database, in a later hook or sync wave. A post hook is exempt where Flux or helmfile is told not to wait.',
  why: 'Each side waits for the other until the install times out. Where the objects are left from an earlier release it works, so the fault shows only in a new environment or after a disaster.',
  example: `
  kind: Job
  metadata:
    name: migrate
-   annotations:
-     helm.sh/hook: post-install,post-upgrade
  ---
  kind: Deployment
  spec:
    template:
      spec:
        initContainers:
          - name: wait
            image: registry.k8s.io/kubectl:v1.33.0
            args: [wait, --for=condition=complete, job/migrate]`,
  fix: {
    note: 'Helm neither updates nor removes a hook with its release, and an ordinary Job needs a new name in each release, so the choice is yours.',
  },

  *check({ inventory }) {
    let prerequisites: Prerequisites | undefined;
    const byProvider = new Map<KubeObject, Deadlock[]>();
    for (const workload of inventory.workloads) {
      const installer = installerOf(workload.object, inventory);
      const step = installer && stepOf(workload.object, installer);
      if (!installer || !step || !isAwaited(workload, step, installer, inventory)) continue;
      const unit = inventory.unitOf(workload.object);
      const laterStepOf = (provider: KubeObject) => {
        const own = inventory.unitOf(provider) === unit ? stepOf(provider, installer) : undefined;
        return own && isAfter(own, step) ? own : undefined;
      };
      const unmet = (prerequisites ??= new Prerequisites(inventory))
        .of(workload)
        .find(({ providers }) => providers.every(laterStepOf));
      const [provider] = unmet?.providers ?? [];
      const later = provider && laterStepOf(provider);
      if (unmet && provider && later)
        append(byProvider, provider, { workload, installer, step, unmet, provider, later });
    }
    for (const [first, ...others] of byProvider.values())
      if (first) yield reportOf(first, others, inventory.unitOf(first.workload.object));
  },
});

/** Helm waits for a hook only if it is a Job or a Pod, and for ordinary workloads only when told to. */
function isAwaited(
  workload: Workload,
  { phase }: Step,
  installer: Installer,
  inventory: Inventory,
): boolean {
  if (!inventory.hasPods(workload) || workload.spec.get('suspend').value === true) return false;
  if (installer === 'Argo CD') return workload.isLongRunning || runsOnce(workload);
  if (phase !== 'main') return runsOnce(workload);
  return workload.isLongRunning && inventory.unitOf(workload.object).release?.waits !== false;
}

interface Deadlock {
  readonly workload: Workload;
  readonly installer: Installer;
  readonly step: Step;
  readonly unmet: Prerequisite;
  readonly provider: KubeObject;
  readonly later: Step;
}

function reportOf(deadlock: Deadlock, others: readonly Deadlock[], { release }: Unit): Report {
  const { workload, installer, step, unmet, provider, later } = deadlock;
  const isOptional = installer === 'Helm' && step.phase === 'main' && !release?.waits;
  const until = workload.isLongRunning ? 'its pods are ready' : 'it has finished';
  return {
    severity: 'warning',
    object: workload.object,
    workloads: [workload, ...others.map((each) => each.workload)],
    message: `A first install${isOptional ? ' with --wait' : ''} hangs: ${nameOf(workload)} needs ${titleOf(provider)}, which ${installer} creates only after ${until}.`,
    marks: [
      mark(unmet.field, unmet.label),
      stepMark(provider, later, step),
      ...(step.phase === 'main' && step.wave === 0 ? [] : [stepMark(workload.object, step, later)]),
    ],
    ...(others.length > 0 && {
      detail: `The same holds for ${titlesOf(others.map((each) => each.workload))}.`,
    }),
    help: helpFor(deadlock),
  };
}

function stepMark(
  object: KubeObject,
  { phase, wave, hookField, waveField }: Step,
  other: Step,
): Mark {
  const [title, name] = [titleOf(object), object.field.get('metadata', 'name')];
  if (phase === other.phase)
    return mark(waveField.isSet ? waveField : name, `${title} has place ${wave} in the order`);
  if (phase === 'main') return mark(name, `${title} is an ordinary object`);
  return mark(hookField, `${title} is a ${phase} hook`);
}

function helpFor({ workload, installer, step, provider, later }: Deadlock): string {
  const [waiter, needed] = [titleOf(workload.object), titleOf(provider)];
  const order = installer === 'Helm' ? 'helm.sh/hook-weight' : 'argocd.argoproj.io/sync-wave';
  if (step.phase === later.phase) return `give ${needed} a lower ${order} than ${waiter}`;
  if (installer === 'Argo CD')
    return `give ${later.phase === 'post' ? needed : waiter} argocd.argoproj.io/hook: Sync, and ${needed} a lower ${order} than ${waiter}`;
  return later.phase === 'post'
    ? `make ${needed} an ordinary object, without helm.sh/hook`
    : `run ${waiter} at post-install,pre-upgrade, or make ${needed} a pre-install hook with a lower ${order}`;
}
