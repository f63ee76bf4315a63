import { API_RESOURCES } from '../../kube/kinds/resources.ts';
import { apiResource, type ApiResource } from '../../kube/objects/api-resource.ts';

/** A resource, and how to ask a cluster for its objects. */
export interface ResourceQuery extends ApiResource {
  readonly pageSize?: number;
  readonly labelSelector?: string;
}

export const DEFAULT_PAGE_SIZE = 500;
/** These objects hold up to 1 MiB each, so a full page of them would be more than kubectl may print. */
const BULKY_PAGE_SIZE = 100;

/** The resources that are listed from a cluster. docs/clusters.md has the role that allows it. */
export const RESOURCES: readonly ResourceQuery[] = [
  ...API_RESOURCES,
  // Helm keeps the manifests of its deployed releases in these Secrets. No other Secret is read.
  {
    ...apiResource('Secret', 'secrets', 'v1'),
    pageSize: BULKY_PAGE_SIZE,
    labelSelector: 'owner=helm,status=deployed',
  },
];

/** ConfigMaps hold the settings of servers. They can hold anything else too, so they are never saved. */
export const CONFIG_MAPS: ResourceQuery = {
  ...apiResource('ConfigMap', 'configmaps', 'v1'),
  pageSize: BULKY_PAGE_SIZE,
};
