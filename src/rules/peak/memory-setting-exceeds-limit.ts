import { sum } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { list } from '../../base/words.ts';
import { type InspectedUnit, isImageKnown } from '../../inventory/containers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { maySizeMemory, type MemoryUser, memoryUsersIn } from '../../inventory/memory.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import { settingsReadBy } from '../../kube/pods/settings.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { MEBIBYTE, type MemorySetting, type MemoryUse } from '../../servers/memory.ts';
import { isPublicImage } from '../../sources/images/public-images.ts';
import { imageMarks, subjectOf } from '../containers.ts';
import { inBytes, mayHaveMemoryLimit, type MemoryLimit, memoryLimitOf } from '../memory-limit.ts';
import { defineRule, mark, OPERATIONS, type Report } from '../rule.ts';

/** No program gets by on less than this part of the limit beside its heap or cache. */
const LEAST_SPARE_SHARE = 0.05;
/** A small process has a small overhead too, so no more than this part is asked for. */
const MOST_SPARE_SHARE = 0.15;
const SUGGESTED_SHARE = 0.75;

export const memorySettingExceedsLimit = defineRule({
  id: 'memory-setting-exceeds-limit',
  operation: 'peak',
  stake: 'uptime',
  scope: 'long-running',
  needs: ['image', 'resources', 'template'],
  breaks: OPERATIONS,
  mightFire: (workload, unit) =>
    workload.isLongRunning &&
    workload.pod.containers.some(
      (each) => mayHaveMemoryLimit(each, workload, unit) && mayHideSetting(each, workload, unit),
    ),
  severities: ['error', 'warning'],
  what: "A heap or cache may grow to the container's memory limit, or so near it that the rest of the process has no room. The settings are those of the JVM, Node, Go, .NET, Redis, memcached, PostgreSQL, MySQL, MariaDB, MongoDB and RabbitMQ. It is an error if a JVM fills such a heap as it starts.",
  why: 'A program collects garbage or evicts entries only as it nears its own setting. If the limit comes first, the kernel kills the container with all its work, and the log says nothing. A quiet service can run like that for months.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            resources:
              limits: {memory: 1Gi}
            env:
              - name: JAVA_TOOL_OPTIONS
-               value: -Xmx1g
+               value: -Xmx768m`,
  fix: { note: 'Only you know whether the setting is too high or the limit too low.' },

  *check(unit) {
    for (const workload of unit.inventory.workloads) {
      const { pod } = workload;
      for (const container of workload.isLongRunning ? pod.containers : []) {
        if (!mayHaveMemoryLimit(container, workload, unit)) continue;
        if (!maySizeMemory(container, pod, unit) || !unit.inventory.hasPods(workload)) continue;
        const limit = memoryLimitOf(container, pod, unit.inventory);
        if (!limit) continue;
        const inspected = unit.images.of(container);
        const subject = subjectOf({ object: workload.object, workload, container });
        // A VerticalPodAutoscaler may raise the limit as the pod is admitted.
        const isFixed =
          unit.inventory.ofType('VerticalPodAutoscaler.autoscaling.k8s.io').length === 0;
        // A private image that bears a product's name may start it in any way.
        const isVendors = isPublicImage(container.image);
        const [report] = memoryUsersIn(container, pod, unit).flatMap(
          (user) =>
            killedAtStartReport(
              user,
              limit,
              subject,
              isFixed && (user.runtime !== undefined || isVendors),
            ) ??
            outgrowsLimitReport(user, limit, subject) ??
            [],
        );
        if (!report) continue;
        yield {
          ...report,
          object: workload.object,
          marks: [...report.marks, limit.mark, ...(inspected ? imageMarks(inspected) : [])],
        };
      }
    }
  },
});

type PartialReport = Omit<Report, 'object'>;

function killedAtStartReport(
  { use, isSure }: MemoryUser,
  limit: MemoryLimit,
  subject: string,
  mayProve: boolean,
): PartialReport | undefined {
  const { atStart } = use ?? {};
  if (!atStart?.bytes || atStart.bytes < limit.bytes) return undefined;
  const isProof = isSure && atStart.isSure && mayProve;
  const size = inBytes(atStart.bytes);
  return {
    severity: isProof ? 'error' : 'warning',
    breaks: 'pod-starts',
    message: `At its start, ${subject} ${isProof ? 'is' : 'can be'} killed, since it fills a heap of ${size} under a limit of ${inBytes(limit.bytes)}.`,
    marks: [mark(atStart.at, `${atStart.name} makes the heap ${size} from the start`)],
    detail: 'With -XX:+AlwaysPreTouch, the JVM writes to the whole heap before it runs any code.',
    help: helpFor('-Xms and -Xmx', atStart.bytes, limit),
  };
}

function outgrowsLimitReport(
  { use }: MemoryUser,
  limit: MemoryLimit,
  subject: string,
): PartialReport | undefined {
  if (!use) return undefined;
  const bytesOf = ({ bytes, share = 0 }: MemorySetting) => bytes ?? share * limit.bytes;
  const settings = use.settings.filter((each) => bytesOf(each) > 0);
  const total = sum(settings.map(bytesOf));
  const [first, ...rest] = settings.map((each) =>
    mark(
      each.at,
      `${each.name} ${each.isDefault ? 'is not set, which allows' : 'allows'} ${inBytes(bytesOf(each))} of ${each.sizes}`,
    ),
  );
  if (!first || fits(total, use, limit)) return undefined;
  const names = list(settings.map(({ name }) => name));
  const isRelative = settings.some(({ share }) => share !== undefined);
  return {
    severity: 'warning',
    breaks: ['peak'],
    message: `Under load, ${subject} may take ${inBytes(total)} for its ${list(settings.map(({ sizes }) => sizes))} alone, and it is killed at ${inBytes(limit.bytes)}.`,
    marks: [first, ...rest],
    ...(total < limit.bytes && {
      detail: `That leaves ${inBytes(limit.bytes - total)} for the rest of the process.`,
    }),
    help: isRelative
      ? `keep ${names} within ${SUGGESTED_SHARE * 100}% of the limit`
      : helpFor(names, total, limit),
  };
}

function fits(total: number, use: MemoryUse, { bytes: limit }: MemoryLimit): boolean {
  if (use.coversProcess) return total <= limit;
  const overhead = Math.min(use.overheadBytes ?? 0, MOST_SPARE_SHARE * limit);
  return Math.round(limit - total) >= Math.floor(Math.max(overhead, LEAST_SPARE_SHARE * limit));
}

function helpFor(names: string, total: number, limit: MemoryLimit): string {
  const rounded = (bytes: number) => inBytes(Math.ceil(bytes / MEBIBYTE) * MEBIBYTE);
  return `keep ${names} within about ${rounded(limit.bytes * SUGGESTED_SHARE)}, or raise the limit to about ${rounded(total / SUGGESTED_SHARE)}`;
}

/** Whether a memory setting may be unseen. In a vendor's image, that takes a size that we could not compare. */
function mayHideSetting(container: Container, { pod }: Workload, unit: InspectedUnit): boolean {
  const inspected = unit.images.of(container);
  const isSized = maySizeMemory(container, pod, unit);
  if (inspected?.isBuiltHere || !isPublicImage(container.image))
    return isSized || !inspected || !isImageKnown(inspected) || inspected.unseen.length > 0;
  if (!isSized) return false;
  const settings = memoryUsersIn(container, pod, unit).flatMap(({ use }) => use?.settings ?? []);
  if (settings.length === 0) return hasWholePlaceholder(pod, unit.inventory);
  return (
    !memoryLimitOf(container, pod, unit.inventory) ||
    settings.some(({ bytes, share }) => (bytes ?? share) === undefined)
  );
}

/** Whether a whole value of the pod or of its ConfigMaps is missing, and so may be a setting. */
function hasWholePlaceholder(pod: Pod, inventory: Inventory): boolean {
  const isBlank = ({ value }: Field) => isPlaceholder(value) && !/\s|\$\(/.test(String(value));
  const configMaps = settingsReadBy(pod)
    .filter(({ kind }) => kind === 'ConfigMap')
    .map(({ name }) => inventory.find('ConfigMap', pod.namespace, name)?.field);
  return [pod.spec, ...configMaps].some(
    (field) => !field || [...field.descendants()].some(isBlank),
  );
}
