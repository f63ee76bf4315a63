import { apiResource } from '../objects/api-resource.ts';
import { GENERATED } from '../objects/labels.ts';
import { templatedKind } from './templated.ts';

const NAME_LABELS = ['job-name', 'batch.kubernetes.io/job-name'];

export const job = templatedKind({
  resource: apiResource('Job', 'jobs', 'batch/v1'),
  controller: 'job',
  podLabels: [...NAME_LABELS, 'controller-uid', 'batch.kubernetes.io/controller-uid'],
  adjust(workload) {
    const { object, pod } = workload;
    // With generateName, the name that we know is only a prefix.
    if (!object.field.get('metadata', 'name').isSet) return workload;
    const named = NAME_LABELS.filter((key) => pod.labels.get(key) === GENERATED);
    const labels = new Map([...pod.labels, ...named.map((key) => [key, object.name] as const)]);
    return { ...workload, pod: { ...pod, labels } };
  },
});
