import { type ApiLife, successorOf } from '../../kube/api-versions.ts';
import { formatKubeVersion } from '../../kube/version.ts';
import type { RuleContext } from '../rule.ts';

/** How to get off an API version, and whether the cluster in use can take the new one yet. */
export function adviceFor(life: ApiLife, { kubeVersion, targetVersion }: RuleContext): string {
  const successor = successorOf(life, targetVersion);
  if (!successor)
    return 'remove it: it has no successor, and Pod Security Admission takes its place';
  const when =
    successor.since > kubeVersion
      ? ` once the cluster is on ${formatKubeVersion(successor.since)}`
      : '';
  const use = `use ${successor.apiVersion}${when}`;
  if (!life.changes) return use;
  // A successor that needs the same changes to be left behind does not have them yet.
  return life.changes === successor.changes
    ? `${use}, which has the same fields`
    : `${use}: ${life.changes}`;
}
