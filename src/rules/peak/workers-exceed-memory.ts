import { formatQuantity, ONE } from '../../kube/quantity.ts';
import { containerRequirements } from '../../kube/resources.ts';
import { sum } from '../../source/collections.ts';
import { count } from '../../source/words.ts';
import { subjectOf } from '../insides.ts';
import { mark, type Rule } from '../rule.ts';

const HUNDREDS = 200;

export const workersExceedMemory: Rule = {
  id: 'workers-exceed-memory',
  operation: 'peak',
  severities: ['warning'],
  what: `php-fpm's workers times their \`memory_limit\` is more than the container's memory limit, or a container has ${HUNDREDS} workers or more.`,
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
    for (const inside of images.all) {
      const { container, workload, object, programs } = inside;
      const pools = programs
        .flatMap(({ server }) => server?.pools ?? [])
        .flatMap(({ workers, memoryBytes }) => (workers ? { workers, memoryBytes } : []));
      const [largest] = pools.toSorted((a, b) => b.workers.value - a.workers.value);
      if (!largest) continue;
      const limit =
        container &&
        workload &&
        containerRequirements(
          container,
          inventory.capacity.defaultsIn(workload.pod.namespace),
        ).limits.get('memory');
      const most = sum(
        pools.map(({ workers, memoryBytes }) => workers.value * (memoryBytes?.value ?? 0)),
      );
      const total = sum(pools.map(({ workers }) => workers.value));
      const { workers, memoryBytes } = largest;
      if (limit && memoryBytes && most > Number(limit / ONE)) {
        yield {
          severity: 'warning',
          object,
          message: `At a peak, the workers of ${subjectOf(inside)} may take ${inBytes(most)}, and it is killed at ${formatQuantity(limit, 'memory')}.`,
          marks: [
            mark(workers.at, `allows ${count(workers.value, 'worker')}`),
            mark(memoryBytes.at, `each may use ${inBytes(memoryBytes.value)}`),
            mark(container.field.get('resources', 'limits', 'memory'), 'holds all of them'),
          ],
          help: `allow at most ${count(Math.max(1, Math.floor(Number(limit / ONE) / memoryBytes.value)), 'worker')}, lower memory_limit, or raise the container's limit`,
        };
      } else if (total >= HUNDREDS) {
        yield {
          severity: 'warning',
          object,
          message: `At a peak, ${subjectOf(inside)} runs up to ${total} workers, which is more than one pod can feed.`,
          marks: [mark(workers.at, `allows ${count(workers.value, 'worker')}`)],
          help: 'allow a few dozen, and add pods instead',
        };
      }
    }
  },
};

function inBytes(bytes: number): string {
  return formatQuantity(BigInt(Math.min(bytes, Number.MAX_SAFE_INTEGER)) * ONE, 'memory');
}
