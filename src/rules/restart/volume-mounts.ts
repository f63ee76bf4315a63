import { getOrCreate } from '../../base/collections.ts';
import { pathBelow } from '../../container/files.ts';
import { type Mount, mountsOf } from '../../container/overlay.ts';
import type { Container } from '../../kube/pods/container.ts';
import { type Lifetime, lifetimeOf } from '../../kube/pods/storage.ts';
import type { Workload } from '../../kube/workloads/workload.ts';

export interface VolumeMount extends Mount {
  /** The volume's name, or the path of a mount that lacks one. */
  readonly name: string;
  readonly lifetime: Lifetime;
}

/** Several rules ask about each container. */
const mountsByContainer = new WeakMap<Container, readonly VolumeMount[]>();

export function volumeMountsOf(container: Container, workload: Workload): readonly VolumeMount[] {
  return getOrCreate(mountsByContainer, container, () =>
    mountsOf(container, workload.pod).map(({ path, field, volume }) => ({
      path,
      field,
      volume,
      name: field.get('name').scalarAsText() ?? path,
      lifetime: lifetimeOf(field, workload),
    })),
  );
}

export function mayOutlivePod(mount: VolumeMount | undefined): boolean {
  return mount !== undefined && mount.lifetime !== 'pod' && mount.lifetime !== 'settings';
}

export function mountHolding(
  path: string,
  mounts: readonly VolumeMount[],
): VolumeMount | undefined {
  return mounts.findLast((mount) => pathBelow(path, mount.path) !== undefined);
}

/** Whether a path has no placeholder, variable or pattern. Only such a path is quoted in a finding. */
export function isPlainPath(path: string): boolean {
  return /^[\w./-]+$/.test(path);
}
