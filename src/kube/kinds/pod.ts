import { apiResource } from '../objects/api-resource.ts';
import { templatedKind } from './templated.ts';

export const barePod = templatedKind({
  resource: { ...apiResource('Pod', 'pods', 'v1'), shortName: 'po' },
  controller: 'none',
  podLabels: [],
  templatePath: [],
  adjust(workload) {
    const runsOnce = /^(Never|OnFailure)$/.test(workload.spec.get('restartPolicy').text() ?? '');
    return { ...workload, isLongRunning: !workload.hook && !runsOnce };
  },
});
