import { push, set } from '../../base/change.ts';
import { Field } from '../../base/field.ts';
import { pathBelow } from '../../container/files.ts';
import type { InspectedUnit } from '../../inventory/containers.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import {
  type DeclaredClaim,
  declaredClaimsOf,
  unmountedClaimsOf,
} from '../../kube/pods/storage.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { majorOf } from '../../products/data-layouts.ts';
import { isPublicImage } from '../../sources/images/public-images.ts';
import { defineRule, type Fix, mark, type Mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { type LostData, lostDataOf } from './data-location.ts';
import { missedImageVolumes } from './image-volumes.ts';
import { isThrowaway, signOfLasting } from './meant-to-last.ts';
import { type ProductContainer, productContainersOf, productIn } from './product-container.ts';
import { mayOutlivePod } from './volume-mounts.ts';

const COPY_FIRST = 'Copy the data out of the running pod first: the change replaces the pod.';

export const dataNotOnVolume = defineRule({
  id: 'data-not-on-volume',
  operation: 'restart',
  stake: 'data',
  scope: 'long-running',
  needs: ['volumes', 'image', 'template', 'mounted-settings'],
  breaks: 'pod-starts',
  mightFire: (workload, unit) =>
    workload.isLongRunning &&
    (unmountedClaimsOf(workload).length > 0 ||
      workload.pod.containers.some(
        (each) => productIn(each, unit) ?? unit.images.of(each)?.image.volumes.length,
      )),
  severities: ['error', 'warning', 'advice'],
  what: "A pod has a claim that no container mounts, or a well-known database writes its data outside the volume that lasts. The directory is the image's default, or what a flag, a variable or a mounted settings file makes it. It is an error where the pod has a claim and nothing unread could move the directory. A database with no claim gets a warning if its data is plainly meant to last: a claim of its name is unused, its namespace is for production, its password comes from a Secret, it has a Service, a readiness probe and a memory request, or it is a StatefulSet with no volume there. Other databases get advice, and caches nothing. An image of your own gets a warning if a claim is mounted above its VOLUME, or at another folder of the same name.",
  why: "A container's own files and an emptyDir go with the pod, so the next deploy, drain or restart brings up an empty database that looks healthy. A mount of the parent folder is not enough where the image declares a VOLUME below it, since containerd and Docker mount a fresh directory there. PostgreSQL 18 moved its directory, and its image refuses a mount at the old one.",
  example: `
  kind: StatefulSet
  spec:
    volumeClaimTemplates:
      - metadata: {name: data}
    template:
      spec:
        containers:
          - name: web
            image: postgres:16.4
            volumeMounts:
              - name: data
-               mountPath: /var/lib/postgresql
+               mountPath: /var/lib/postgresql/data`,
  fix: { safety: 'unsafe', note: COPY_FIRST },

  *check(unit) {
    for (const workload of unit.inventory.workloads) {
      if (!workload.isLongRunning) continue;
      yield* missedImageVolumes(workload, unit);
      const servers = productContainersOf(workload, unit);
      const unmounted = unmountedClaimsOf(workload);
      if (servers.length + unmounted.length === 0 || !unit.inventory.hasPods(workload)) continue;
      const reports = servers.flatMap((server) => reportOn(server, unmounted, unit) ?? []);
      yield* reports;
      const [claim] = unmounted;
      if (claim && reports.length === 0) yield unmountedReport(workload, claim);
    }
  },
});

function unmountedReport(workload: Workload, { name, isTemplate }: DeclaredClaim): Report {
  const keepsOthers = declaredClaimsOf(workload).length > unmountedClaimsOf(workload).length;
  return {
    severity: keepsOthers && !isTemplate ? 'advice' : 'warning',
    object: workload.object,
    message: `No container of ${nameOf(workload)} mounts the claim ${name.text()}, so what is meant for it is lost with the pod.`,
    marks: [mark(name, 'is in no volumeMounts')],
    help: `mount ${name.text()} where the application writes, or remove it`,
  };
}

function reportOn(
  server: ProductContainer,
  [unmounted]: readonly DeclaredClaim[],
  { inventory }: InspectedUnit,
): Report | undefined {
  const lost = lostDataOf(server);
  if (!lost) return undefined;
  const { workload, container, mounts } = server;
  const { layout, directory, mount, hiddenBy, isDefault } = lost;
  const { object } = workload;
  const refused = isDefault ? mounts.find(({ path }) => path === layout.refusesMountAt) : undefined;
  const lasting = mounts.filter((each) => isForData(each, lost));
  const misplaced = refused ?? (hiddenBy ? mount : lasting[0]);
  const dataMarks: [Mark, ...Mark[]] = [
    mark(directory.at, `keeps its data in ${directory.value}${isDefault ? ' by default' : ''}`),
  ];
  if (mount && !hiddenBy) dataMarks.push(mark(mount.field.get('name'), 'goes with the pod'));
  const loses = `${nameOf(workload)} loses the data in ${directory.value} whenever its pod is replaced`;
  const target = hiddenBy ?? mountPointFor(lost);

  if (misplaced) {
    const name = misplaced.field.get('name').text();
    const mountPath = misplaced.field.get('mountPath');
    // An emptyDir that was put on the directory itself may be meant, with the claim there for backups.
    const isProof =
      !hiddenBy && !mount && misplaced.lifetime !== 'outside' && isSettled(server, lost);
    return {
      severity: isProof ? 'error' : 'warning',
      object,
      message: refused
        ? `The image of ${nameOf(workload)} keeps its data in ${directory.value}, and refuses to start with a volume at ${refused.path}.`
        : `${loses}: the volume ${name} ${hiddenBy ? 'is hidden there' : 'is mounted elsewhere'}.`,
      marks: [
        mark(
          mountPath,
          hiddenBy ? `the image's VOLUME ${hiddenBy} covers it` : 'does not hold the data',
        ),
        ...dataMarks,
      ],
      detail: hiddenBy
        ? `containerd and Docker mount a fresh directory on each VOLUME of an image, unless the pod has a mount at exactly that path.`
        : undefined,
      help: `mount ${name} at ${target}, or move the data directory onto it`,
      fix:
        !mount || hiddenBy
          ? mountFix(target, lasting.length <= 1 && set(mountPath, target))
          : undefined,
    };
  }
  if (unmounted) {
    const name = unmounted.name.text();
    const isProof = !mount && isSettled(server, lost);
    return {
      severity: isProof ? 'error' : 'warning',
      object,
      message: `${loses}: no container mounts the claim ${name}.`,
      marks: [mark(unmounted.name, 'is in no volumeMounts'), ...dataMarks],
      help: `mount ${name} at ${target}`,
      fix: mountFix(
        target,
        !mount && push(container.field.get('volumeMounts'), { name, mountPath: target }),
      ),
    };
  }
  if (isThrowaway(server, lost)) return undefined;
  const sign = signOfLasting(server, lost, inventory);
  if (!sign && layout.isOftenDisposable) return undefined;
  return {
    severity: sign ? 'warning' : 'advice',
    object,
    message: `${loses}: it is on ${mount ? 'an emptyDir' : 'no volume'}.`,
    marks: [...dataMarks, ...(sign ? [sign] : [])],
    help: `mount a PersistentVolumeClaim at ${target}, unless the data can be thrown away`,
  };
}

/** Whether a mount that lasts may have been meant for the data, and not for settings, logs or backups. */
function isForData(mount: ProductContainer['mounts'][number], { layout }: LostData): boolean {
  if (!mayOutlivePod(mount) || mount.lifetime === 'unknown') return false;
  if (mount.field.get('readOnly').value === true) return false;
  if (
    /^\/(etc|dev|sys|proc|run|var\/run)(\/|$)|initdb|backup|dump|\blogs?$|secret|cert|plugins/.test(
      mount.path,
    )
  )
    return false;
  return mount.lifetime === 'claim' || !layout.isOftenDisposable;
}

/** Returns where the image expects its volume, which is its own VOLUME if the directory is below that. */
function mountPointFor({ layout, directory }: LostData): string {
  return (
    layout.volumes?.find((volume) => pathBelow(directory.value, volume) !== undefined) ??
    directory.value
  );
}

function mountFix(path: string, change: Fix['changes'][number] | false): Fix | undefined {
  return change ? { summary: `mount the volume at ${path}`, changes: [change] } : undefined;
}

/** Whether the image is surely the vendor's, and nothing that we did not read can move or copy its data. */
function isSettled(server: ProductContainer, { layout, isDefault, directory }: LostData): boolean {
  const { container, workload, product, reference, mounts, image } = server;
  const { field } = container;
  return (
    reference === container.image &&
    isPublicImage(reference) &&
    (!layout.majors || majorOf(product) !== undefined) &&
    // Only Docker's official images are sure to have the default, and a mounted file may go unread.
    (isDefault
      ? !parseImageReference(reference).repository.includes('/')
      : directory.at instanceof Field) &&
    !layout.isOftenDisposable &&
    !['command', 'envFrom'].some((key) => field.get(key).isSet) &&
    !field.get('lifecycle', 'postStart').isSet &&
    workload.pod.containers.length + workload.pod.initContainers.length === 1 &&
    mounts.every(
      ({ path, lifetime }) => lifetime !== 'settings' || image.files.lookUp(path) !== 'opaque',
    )
  );
}
