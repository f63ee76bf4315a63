import { apiResource } from '../objects/api-resource.ts';
import { podLabelsField } from '../workloads/workload.ts';
import { plainSelection, templatedKind } from './templated.ts';

export const replicationController = templatedKind({
  resource: {
    ...apiResource('ReplicationController', 'replicationcontrollers', 'v1'),
    shortName: 'rc',
  },
  controller: 'replicas',
  podLabels: [],
  adjust(workload) {
    // Its selector is a plain mapping, and an empty one is copied from the pods' labels.
    const written = plainSelection(workload.spec.get('selector'));
    const selection = written.selector?.length ? written : plainSelection(podLabelsField(workload));
    return { ...workload, ...selection };
  },
});
