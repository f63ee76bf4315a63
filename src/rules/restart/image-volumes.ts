import { posix } from 'node:path';
import { pathBelow } from '../../container/files.ts';
import type { InspectedUnit } from '../../inventory/containers.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { productIn } from './product-container.ts';
import { isPlainPath, mountHolding, volumeMountsOf } from './volume-mounts.ts';

const SCRATCH = /\/(tmp|temp|run|cache|logs?|node_modules)(\/|$)/;

/** Reports a claim that misses the VOLUME of an image whose Dockerfile we have. */
export function missedImageVolumes(workload: Workload, unit: InspectedUnit): Report[] {
  return workload.pod.containers.flatMap((container) => {
    const image = unit.images.of(container)?.image;
    if (!image?.volumes.length || image.guess || productIn(container, unit)) return [];
    const mounts = volumeMountsOf(container, workload);
    if (!mounts.every(({ path }) => isPlainPath(path))) return [];
    const volumes = image.volumes
      .map(({ value, at }) => ({ path: posix.resolve('/', value), at }))
      .filter(({ path }) => isPlainPath(path));
    const words = [
      ...image.environment.entries().map(([, word]) => word),
      ...(image.entrypoint ?? []),
      ...(image.command ?? []),
    ];
    const strays = mounts.filter(
      ({ lifetime, path, field }) =>
        lifetime === 'claim' &&
        !field.valueAt('readOnly') &&
        !volumes.some((volume) => pathBelow(path, volume.path) !== undefined),
    );
    return volumes.flatMap(({ path, at }): Report | never[] => {
      const isMounted = mounts.some((each) => pathBelow(each.path, path) !== undefined);
      if (isMounted || SCRATCH.test(path)) return [];
      const above = strays.find((each) => each === mountHolding(path, mounts));
      // A variable or a flag that names the claim's folder may have moved the data there.
      const mount =
        above ??
        strays.find(
          (each) =>
            posix.basename(each.path) === posix.basename(path) &&
            !words.some(({ value }) => value.replaceAll(path, '').includes(each.path)),
        );
      if (!mount) return [];
      const { name } = mount;
      return {
        severity: 'warning',
        object: workload.object,
        message: `${nameOf(workload)} loses what it writes in ${path} whenever its pod is replaced: the volume ${name} ${above ? 'is hidden there' : 'is mounted elsewhere'}.`,
        marks: [
          mark(mount.field.get('mountPath'), `does not hold ${path}`),
          mark(at, 'gets a fresh directory with each container'),
        ],
        help: `mount ${name} at ${path}, or remove that VOLUME from the image`,
      };
    });
  });
}
