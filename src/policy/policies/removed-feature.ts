import { REMOVED_VOLUME_TYPES } from '../../kube/versions/removed-features.ts';
import { formatKubeVersion, type KubeVersion } from '../../kube/versions/version.ts';
import { titleOf } from '../cel/object.ts';
import { all, type Cel, listOf, not, quoted, sentence } from '../cel/syntax.ts';
import { isScheduled, podSpecOf, type WorkloadRole } from '../cel/workload.ts';
import type { Guard } from '../guard.ts';
import { GUARDED_WORKLOADS } from '../kinds.ts';

const rule = 'removed-feature' as const;
const WORKLOAD: WorkloadRole = { name: 'workload', kinds: GUARDED_WORKLOADS };
const pod = podSpecOf(WORKLOAD);

/** The kubelet passes over a volume that no container uses. */
const isMounted = `(${pod}.containers + ${pod}.?initContainers.orValue([])).exists(container,
    (container.?volumeMounts.orValue([]) + container.?volumeDevices.orValue([])).exists(mount, mount.name == volume.name))`;

export function removedFeature(version: KubeVersion): Guard[] {
  const removed = listOf(
    [...REMOVED_VOLUME_TYPES].filter(([, since]) => since <= version).map(([type]) => type),
  );
  const mounted = `${removed}.filter(source,
  ${pod}.?volumes.orValue([]).exists(volume, source in volume && ${isMounted}))`;
  const backing = `${removed}.filter(source, source in volume.spec)`;
  const explanation = (role: string, types: Cel) =>
    sentence`On Kubernetes ${quoted(formatKubeVersion(version))}, pods that use the ${`${types}[0]`} volume of ${titleOf(role)} will never start. Use a CSI driver, or for gitRepo an init container.`;
  return [
    {
      rule,
      subject: WORKLOAD,
      fault: all(`size(${mounted}) > 0`, not(isScheduled(WORKLOAD))),
      message: explanation('workload', mounted),
    },
    {
      rule,
      subject: { name: 'volume', kinds: ['PersistentVolume'] },
      fault: `size(${backing}) > 0`,
      message: explanation('volume', backing),
    },
  ];
}
