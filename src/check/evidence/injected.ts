import type { Inventory } from '../../inventory/inventory.ts';
import { annotationValueOf } from '../../kube/injection/injector.ts';
import type { SidecarKind } from '../../kube/injection/sidecar-kind.ts';
import type { InjectedSidecar } from '../../kube/injection/sidecars.ts';
import { isJob, type Workload } from '../../kube/workloads/workload.ts';
import type { Lack } from './lack.ts';

/** Returns what is not known of a workload because a webhook adds it. */
export function lacksByInjection(workload: Workload, inventory: Inventory): (Lack | undefined)[] {
  const lacks = [unseenProxy(workload, inventory)];
  for (const sidecar of inventory.sidecarsOf(workload))
    lacks.push(unseenSidecar(sidecar, workload), unseenService(sidecar.kind, workload, inventory));
  return lacks;
}

function unseenProxy(workload: Workload, inventory: Inventory): Lack | undefined {
  const mesh = inventory.meshOf(workload);
  if (!mesh || mesh.container || mesh.isNative) return undefined;
  const { isNative, holdsApplication, lifetime, areSettingsSeen } = mesh;
  if (areSettingsSeen && ![isNative, holdsApplication, lifetime].includes(undefined))
    return undefined;
  return {
    needs: ['sidecars'],
    reason: `The proxy that ${mesh.name} injects ${stateOf(mesh)} whether it starts before the application and outlives it is not known`,
    remedy: `Check ${mesh.name}'s own installation together with the workload. Or, from Kubernetes 1.29, ${mesh.remedies.makeNative.summary}`,
  };
}

function unseenSidecar(sidecar: InjectedSidecar, workload: Workload): Lack | undefined {
  const { kind, isInManifest, mayStartLate, mayStopEarly, mayOutliveWork } = sidecar;
  const doubts = [
    mayStartLate && 'starts after the application',
    mayStopEarly && workload.isLongRunning && 'stops while the application still needs it',
    // Where an annotation is the cure, `job-never-completes` judges the Job by that.
    mayOutliveWork && isJob(workload) && !kind.jobCure && 'keeps a Job from completing',
  ].filter((doubt) => doubt !== false);
  if (isInManifest || doubts.length === 0) return undefined;
  return {
    needs: ['sidecars'],
    reason: `The ${kind.noun} that ${kind.name} injects ${stateOf(sidecar)} whether it ${doubts.join(' or ')} is not known`,
    remedy: remediesFor(kind, workload).join('. Or: '),
  };
}

/** A container that the pods show leaves a doubt only if it is not native. */
function stateOf({ isInPods }: { readonly isInPods?: boolean }): string {
  return isInPods ? 'runs as an ordinary container, and' : 'was not seen, so';
}

function remediesFor(kind: SidecarKind, { isLongRunning }: Workload): string[] {
  const { name, nativeAnnotation, nativeRelease, holdAnnotation, delay } = kind;
  const ordering = [
    holdAnnotation && `${holdAnnotation}: "true"`,
    delay?.onlyWith && `${delay.onlyWith}: "true"`,
    delay && `a ${delay.annotation} as long as their grace period`,
  ].filter((each) => each !== undefined);
  const remedies = [
    nativeAnnotation &&
      `From Kubernetes 1.29, annotate the pods with ${nativeAnnotation}: "true" if your ${name} has native sidecars`,
    nativeRelease?.since &&
      `From Kubernetes 1.29, check the Deployment of ${name} ${nativeRelease.since.join('.')} or later together with the workload`,
    isLongRunning && ordering.length > 0
      ? `Annotate the pods with ${ordering.join(' and ')}`
      : undefined,
  ].filter((each) => each !== undefined);
  return remedies.length > 0
    ? remedies
    : ['Check one of the running pods by itself, as `kubectl get pod NAME -o yaml` prints it'];
}

/** Any Service with traffic brings the rules for serving pods to bear. */
function unseenService(
  { name, service }: SidecarKind,
  workload: Workload,
  inventory: Inventory,
): Lack | undefined {
  if (!service || !workload.isLongRunning) return undefined;
  if (annotationValueOf(workload.pod, service.annotation) === undefined) return undefined;
  const isSeen =
    inventory.trafficServicesOf(workload).length > 0 ||
    inventory.servicesOf(workload).some(({ object }) => object.name.endsWith(service.suffix));
  if (isSeen) return undefined;
  return {
    needs: ['services'],
    reason: `The Service that ${name}'s operator makes was not seen, so whether calls through ${name} get lost is not known`,
    remedy: 'Check the running cluster with --cluster',
  };
}
