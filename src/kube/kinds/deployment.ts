import { apiResource } from '../objects/api-resource.ts';
import { pods } from '../objects/portion.ts';
import { DEFAULT_LIMITS, readStrategy } from '../workloads/strategy.ts';
import { templatedKind } from './templated.ts';

const HASH_LABEL = 'pod-template-hash';

export const deployment = templatedKind({
  resource: { ...apiResource('Deployment', 'deployments', 'apps/v1'), shortName: 'deploy' },
  controller: 'replicas',
  podLabels: [HASH_LABEL],
  replicaSetHashLabel: HASH_LABEL,
  readStrategy(spec, apiVersion) {
    const limits = {
      ...DEFAULT_LIMITS,
      ...(apiVersion === 'extensions/v1beta1' && { maxSurge: pods(1), maxUnavailable: pods(1) }),
    };
    return readStrategy(spec.get('strategy'), 'RollingUpdate', limits);
  },
});
