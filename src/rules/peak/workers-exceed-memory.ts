import { sum } from '../../base/collections.ts';
import { count } from '../../base/words.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { formatQuantity, ONE } from '../../kube/objects/quantity.ts';
import { containerResourceRequirements } from '../../kube/pods/resources.ts';
import { workerPoolsOf } from '../../servers/program.ts';
import type { WorkerPool } from '../../servers/worker-pool.ts';
import { runsOwnImage, subjectOf } from '../containers.ts';
import { inBytes } from '../memory-limit.ts';
import { defineRule, mark, type Report } from '../rule.ts';

const TOO_MANY_WORKERS = 200;

export const workersExceedMemory = defineRule({
  id: 'workers-exceed-memory',
  operation: 'peak',
  stake: 'uptime',
  scope: 'pooled',
  needs: ['image', 'resources'],
  mightFire: (workload, unit) =>
    runsOwnImage(workload, unit) &&
    (unit.inventory.ofType('LimitRange').length > 0 ||
      workload.pod.containers.some(({ field }) => field.get('resources', 'limits').isSet)),
  severities: ['warning'],
  what: `php-fpm's workers times their \`memory_limit\` is more than the container's memory limit, or a container has ${TOO_MANY_WORKERS} workers or more.`,
  why: 'Workers grow in number and size at a peak, and the kernel then kills the container with every request in it. More workers than a pod can feed add no capacity: they only move the queue to the database.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            resources:
              limits: {memory: 2Gi}
  # Dockerfile
  FROM php:8.3-fpm
- RUN echo 'pm.max_children = 50' >> /usr/local/etc/php-fpm.d/www.conf
+ RUN echo 'pm.max_children = 12' >> /usr/local/etc/php-fpm.d/www.conf`,
  fix: {
    note: 'Prefer more small pods to one with many workers. Only you know what a request really needs.',
  },

  *check({ inventory, images }) {
    for (const inspected of images.all) {
      const pools = workerPoolsOf(inspected.programs);
      const report =
        pools.length > 0 &&
        (overLimitReport(inspected, pools, inventory) ?? tooManyWorkersReport(inspected, pools));
      if (report) yield report;
    }
  },
});

function overLimitReport(
  inspected: InspectedContainer,
  pools: readonly WorkerPool[],
  inventory: Inventory,
): Report | undefined {
  const { container, workload } = inspected;
  if (!container || !workload) return undefined;
  const defaults = inventory.capacity.defaultsIn(workload.pod.namespace);
  const limit = containerResourceRequirements(container, defaults).limits.get('memory');
  const demands = pools
    .flatMap(({ workers, memoryBytes: each }) =>
      workers && each ? { workers, each, bytes: workers.value * each.value } : [],
    )
    .toSorted((a, b) => b.bytes - a.bytes);
  const total = sum(demands.map(({ bytes }) => bytes));
  const [largest] = demands;
  if (!limit || !largest || total <= Number(limit / ONE)) return undefined;

  const { workers, each, bytes } = largest;
  const fitting = Math.floor((Number(limit / ONE) - (total - bytes)) / each.value);
  const fewer = fitting > 0 ? `allow at most ${count(fitting, 'worker')}, ` : '';
  const limitField = container.field.get('resources', 'limits', 'memory');
  return {
    severity: 'warning',
    object: inspected.object,
    message: `At a peak, the workers of ${subjectOf(inspected)} may take ${inBytes(total)}, and it is killed at ${formatQuantity(limit, 'memory')}.`,
    marks: [
      mark(workers.at, `allows ${count(workers.value, 'worker')}`),
      mark(each.at, `each may use ${inBytes(each.value)}`),
      mark(limitField, limitField.isSet ? 'holds all of them' : 'gets its limit from a LimitRange'),
    ],
    help: `${fewer}lower ${each.setting}, or raise the container's limit`,
  };
}

function tooManyWorkersReport(
  inspected: InspectedContainer,
  pools: readonly WorkerPool[],
): Report | undefined {
  const sizes = pools.flatMap(({ workers }) => workers ?? []).toSorted((a, b) => b.value - a.value);
  const total = sum(sizes.map(({ value }) => value));
  const [largest] = sizes;
  if (!largest || total < TOO_MANY_WORKERS) return undefined;
  return {
    severity: 'warning',
    object: inspected.object,
    message: `At a peak, ${subjectOf(inspected)} runs up to ${total} workers, which is more than one pod can feed.`,
    marks: [mark(largest.at, `allows ${count(largest.value, 'worker')}`)],
    help: 'allow a few dozen, and add pods instead',
  };
}
