// On SIGTERM, daprd closes its APIs whether or not the application still calls them. Only
// `block-shutdown-duration` puts that off: `graceful-shutdown-seconds` merely limits how long the
// closing takes. The source is `Run` in pkg/runtime/runtime.go of dapr/dapr.
import { secondsOfDuration } from '../../base/duration.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { isOn } from '../../products/endless-helpers.ts';
import type { Lack } from './lack.ts';

const SIDECAR_NOT_SEEN: Lack = {
  needs: ['sidecars'],
  reason:
    'The sidecar that Dapr injects was not seen, so whether it stops while the application still needs it is not known',
  remedy:
    'Annotate the pods with dapr.io/enable-native-sidecar: "true" if your Dapr has native sidecars, or with a dapr.io/block-shutdown-duration as long as their grace period',
};

const SERVICE_NOT_SEEN: Lack = {
  needs: ['services'],
  reason:
    "The Service that Dapr's operator makes was not seen, so whether calls through Dapr get lost is not known",
  remedy: 'Check the running cluster with --cluster',
};

/** Returns what is not known of a workload because Dapr adds it. A Job's sidecar is judged by its annotations alone. */
export function lacksByDapr(workload: Workload, inventory: Inventory): Lack[] {
  const { pod, isLongRunning } = workload;
  const enabled = settingOf(pod, 'enabled');
  if (enabled === undefined || !isLongRunning || !(isOn(enabled) || isPlaceholder(enabled)))
    return [];
  // The injector leaves alone a pod that already has a container of this name.
  const isInManifest = pod.containers.some(({ name }) => name === 'daprd');
  // Without a port, the sidecar never calls the application.
  const takesCalls = settingOf(pod, 'app-port') !== undefined;
  return [
    ...(isInManifest || outlivesApplication(pod) ? [] : [SIDECAR_NOT_SEEN]),
    ...(takesCalls && !hasService(workload, inventory) ? [SERVICE_NOT_SEEN] : []),
  ];
}

/** Any Service with traffic brings the rules for serving pods to bear. The operator names its own APP_ID-dapr. */
function hasService(workload: Workload, inventory: Inventory): boolean {
  return (
    inventory.trafficServicesOf(workload).length > 0 ||
    inventory.servicesOf(workload).some(({ object }) => object.name.endsWith('-dapr'))
  );
}

function outlivesApplication(pod: Pod): boolean {
  if (isOn(settingOf(pod, 'enable-native-sidecar'))) return true;
  const blocked = settingOf(pod, 'block-shutdown-duration');
  const seconds = typeof blocked === 'string' ? secondsOfDuration(blocked) : undefined;
  return seconds !== undefined && seconds >= (pod.graceSeconds ?? Infinity);
}

function settingOf({ field }: Pod, name: string): unknown {
  return field.valueAt('metadata', 'annotations', `dapr.io/${name}`);
}
