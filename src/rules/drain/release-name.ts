import type { Workload } from '../../kube/workloads/workload.ts';

export const INSTANCE = 'app.kubernetes.io/instance';
/** The label that older charts use in place of INSTANCE. */
const RELEASE = 'release';

/**
 * Whether a value that a chart rendered may hold the name of the release, and so must not be written
 * into the chart, which serves every release. The pods' labels show that name, if anything does.
 */
export function mayHoldRelease(value: string, { pod }: Workload): boolean {
  const release = pod.labels.get(INSTANCE) ?? pod.labels.get(RELEASE);
  return release === undefined || value.includes(release);
}
