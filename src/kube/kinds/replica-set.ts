import { apiResource } from '../objects/api-resource.ts';
import { templatedKind } from './templated.ts';

export const replicaSet = templatedKind({
  resource: { ...apiResource('ReplicaSet', 'replicasets', 'apps/v1'), shortName: 'rs' },
  controller: 'replicas',
  podLabels: [],
});
