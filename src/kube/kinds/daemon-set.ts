import { apiResource } from '../objects/api-resource.ts';
import { ONE_AT_A_TIME, readStrategy } from '../workloads/strategy.ts';
import { templatedKind } from './templated.ts';

export const daemonSet = templatedKind({
  resource: { ...apiResource('DaemonSet', 'daemonsets', 'apps/v1'), shortName: 'ds' },
  controller: 'daemon',
  podLabels: ['controller-revision-hash', 'pod-template-generation'],
  readStrategy(spec, apiVersion) {
    const defaultType = apiVersion === 'extensions/v1beta1' ? 'OnDelete' : 'RollingUpdate';
    return readStrategy(spec.get('updateStrategy'), defaultType, {
      ...ONE_AT_A_TIME,
      unavailableRounds: 'up',
    });
  },
});
