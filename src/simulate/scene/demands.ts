import type { Inventory } from '../../inventory/inventory.ts';
import { GENERATED } from '../../kube/labels.ts';
import { readNodeTerms, requiredNodeTerms } from '../../kube/node-selection.ts';
import { claimsOf, type Pod } from '../../kube/pod.ts';
import type { AffinityTerm } from '../../kube/pod-affinity.ts';
import { type Demands, readDemands } from '../../kube/scheduling/demands.ts';
import { DAEMON_TOLERATIONS } from '../../kube/taint.ts';
import { type Claim, readClaim } from '../../kube/volume.ts';
import type { Workload } from '../../kube/workload.ts';

const SYSTEM_PRIORITIES = new Map([
  ['system-node-critical', 2_000_001_000],
  ['system-cluster-critical', 2_000_000_000],
]);

export function demandsOf(pod: Pod, inventory: Inventory): Demands {
  const className = pod.spec.get('priorityClassName').text() ?? '';
  const priorityClass = inventory.find('PriorityClass', '', className)?.field;
  const value = priorityClass?.get('value').value;
  return readDemands(pod, {
    defaults: inventory.capacity.defaultsIn(pod.namespace),
    claims: claimsOf(pod).flatMap(
      (name) => claimNamed(name.text() ?? '', pod.namespace, inventory) ?? [],
    ),
    priority: typeof value === 'number' ? value : (SYSTEM_PRIORITIES.get(className) ?? 0),
    preempts: priorityClass?.get('preemptionPolicy').value !== 'Never',
  });
}

/** One that is not in the input may be anywhere, and holds nothing back. */
function claimNamed(name: string, namespace: string, inventory: Inventory): Claim | undefined {
  const claim = inventory.find('PersistentVolumeClaim', namespace, name);
  const named = (type: string, key: string) =>
    inventory.find(type, '', claim?.field.get('spec', key).text() ?? '');
  return (
    claim &&
    readClaim(
      claim,
      named('PersistentVolume', 'volumeName'),
      named('StorageClass', 'storageClassName'),
    )
  );
}

/** What a StatefulSet's pod of this name mounts: the claims of the template, and those that are its own. */
export function claimsOfMember(workload: Workload, podName: string, inventory: Inventory): Claim[] {
  const own = workload.spec
    .get('volumeClaimTemplates')
    .items()
    .map((template) => `${template.get('metadata', 'name').text()}-${podName}`);
  return [...claimsOf(workload.pod).map((name) => name.text() ?? ''), ...own].flatMap(
    (name) => claimNamed(name, workload.pod.namespace, inventory) ?? [],
  );
}

/** @param revision Stands for the hash that the controller gives each version of the template. */
export function demandsOfTemplate(
  workload: Workload,
  revision: string,
  inventory: Inventory,
): Demands {
  const { pod, kind } = workload;
  const labels = new Map(
    [...pod.labels].map(([key, value]) => [
      key,
      value === GENERATED && key.endsWith('-hash') ? revision : value,
    ]),
  );
  const written = demandsOf({ ...pod, labels }, inventory);
  // The pods that it must be near may come from manifests that we were not given.
  const hasPartner = ({ selector, namespaces }: AffinityTerm) =>
    namespaces.some((each) => inventory.select(selector, each).length > 0);
  const demands = workload.object.isLive
    ? written
    : { ...written, affinity: written.affinity.filter(hasPartner) };
  return kind === 'DaemonSet' ? asDaemon(demands) : demands;
}

/** A DaemonSet's pod has the name of its node in place of the template's required node affinity. */
export function withNodeAffinityOf({ pod }: Workload, demands: Demands): Demands {
  const required = readNodeTerms(requiredNodeTerms(pod));
  const nodeTerms = demands.nodeTerms.flatMap((own) => required.map((term) => [...own, ...term]));
  return { ...demands, nodeTerms };
}

export function asDaemon(demands: Demands): Demands {
  return {
    ...demands,
    // It may go to one node only, which is then the only domain that counts.
    spreads: demands.spreads.map((spread) =>
      spread.honoursAffinity ? { ...spread, maxSkew: Infinity } : spread,
    ),
    tolerations: [...demands.tolerations, ...DAEMON_TOLERATIONS],
  };
}
