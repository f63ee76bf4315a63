import type { ApiUse } from '../../inventory/api-uses.ts';
import { type ApiLife, successorOf } from '../../kube/versions/api-versions.ts';
import { formatKubeVersion } from '../../kube/versions/version.ts';
import { mark, type Mark, type RuleContext } from '../rule.ts';

/** Marks the line that shows which API version is in use. */
export function versionMark({ object, life, lastApplied }: ApiUse, label: string): Mark {
  return lastApplied
    ? mark(lastApplied, `last applied as ${life.apiVersion}, ${label}`)
    : mark(object.field.get('apiVersion'), label);
}

/** Says how to leave an API version, and whether the cluster can take the new one yet. */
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
  // If the successor lists the same field changes, they come only with a later version.
  return life.changes === successor.changes
    ? `${use}, which has the same fields`
    : `${use}: ${life.changes}`;
}
