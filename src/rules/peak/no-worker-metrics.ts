import { annotationOf } from '../../kube/object.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';

const EXPORTER = /exporter|metrics|statsd|telegraf/i;

export const noWorkerMetrics: Rule = {
  id: 'no-worker-metrics',
  operation: 'peak',
  severities: ['advice'],
  what: 'A pod has a bounded pool of workers, and nothing that reports on it. An exporter beside it, a metrics port, a scrape or Datadog annotation, and statsd all count.',
  why: 'Workers that wait on a database use no CPU, so a full pool shows on no ordinary graph and wakes no autoscaler. The number of busy workers is the early warning.',
  example: `
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
+         - name: exporter
+           image: hipages/php-fpm_exporter:2
  # Dockerfile
  FROM php:8.3-fpm`,
  fix: {
    note: "Point php-fpm's exporter at `pm.status_listen`, so that it still answers when the pool is full.",
  },

  *check({ images }) {
    for (const workload of new Set(images.all.flatMap((inside) => inside.workload ?? []))) {
      const { pod, object, isLongRunning } = workload;
      const pool = images.serversIn(workload).pools.find(({ hasMetrics }) => !hasMetrics);
      const names = pod.containers.flatMap((each) => [
        each.name,
        each.image,
        ...each.ports.map(({ name }) => name ?? ''),
        ...(images.of(each)?.programs.map(({ chain }) => chain?.end.argv[0]?.value ?? '') ?? []),
      ]);
      const isScraped =
        annotationOf(pod.field, 'prometheus.io/scrape').value === 'true' ||
        pod.field
          .get('metadata', 'annotations')
          .entries()
          .some(([key]) => key.startsWith('ad.datadoghq.com/'));
      if (!pool || !isLongRunning || isScraped || names.some((name) => EXPORTER.test(name)))
        continue;
      yield {
        severity: 'advice',
        object,
        message: `Nothing reports how many workers of ${nameOf(workload)} are busy.`,
        marks: [mark(pool.at, `${pool.title} can fill up unseen`)],
        help: 'add an exporter, and alert or scale on the share of busy workers',
      };
    }
  },
};
