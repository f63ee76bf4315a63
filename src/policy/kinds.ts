import { API_RESOURCES } from '../kube/kinds/resources.ts';
import { groupOf } from '../kube/objects/object.ts';

/** Pods and ReplicaSets are left out, so that no policy ever keeps a controller from replacing a pod. */
export const GUARDED_WORKLOADS = [
  'Deployment',
  'StatefulSet',
  'DaemonSet',
  'Job',
  'CronJob',
] as const;
export type GuardedWorkload = (typeof GUARDED_WORKLOADS)[number];

/** The kinds that policies look at. */
export const WATCHED_KINDS = [
  ...GUARDED_WORKLOADS,
  'PodDisruptionBudget',
  'HorizontalPodAutoscaler',
  'PersistentVolumeClaim',
  'PersistentVolume',
] as const;
export type Kind = (typeof WATCHED_KINDS)[number];

/** Returns the newest API version of a kind, and its parts. */
export function resourceOf(kind: Kind) {
  const resource = API_RESOURCES.find((each) => each.kind === kind);
  if (!resource) throw new Error(`${kind} is not among the API resources`);
  const [apiVersion] = resource.apiVersions;
  const version = apiVersion.replace(/.*\//, '');
  return { group: groupOf(apiVersion), version, apiVersion, plural: resource.plural };
}
