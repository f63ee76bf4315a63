import { apiResource } from '../objects/api-resource.ts';
import { ONE_AT_A_TIME, readStrategy } from '../workloads/strategy.ts';
import { templatedKind } from './templated.ts';

export const statefulSet = templatedKind({
  resource: { ...apiResource('StatefulSet', 'statefulsets', 'apps/v1'), shortName: 'sts' },
  controller: 'stateful',
  podLabels: [
    'controller-revision-hash',
    'statefulset.kubernetes.io/pod-name',
    'apps.kubernetes.io/pod-index',
  ],
  readStrategy(spec, apiVersion) {
    const defaultType = apiVersion === 'apps/v1beta1' ? 'OnDelete' : 'RollingUpdate';
    const strategy = readStrategy(spec.get('updateStrategy'), defaultType, ONE_AT_A_TIME);
    // A StatefulSet never surges. Its controller rounds a percentage down, though its docs say up.
    const { maxSurge } = ONE_AT_A_TIME;
    return strategy?.type === 'RollingUpdate' ? { ...strategy, maxSurge } : strategy;
  },
});
