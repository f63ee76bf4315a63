import type { ApiUse } from '../../inventory/api-uses.ts';
import { type ApiLife, successorOf } from '../../kube/versions/api-versions.ts';
import { formatKubeVersion } from '../../kube/versions/version.ts';
import { mark, type Mark, type RuleContext } from '../rule.ts';

/** The line that shows which version is in use. */
export function versionMark({ object, life, lastApplied }: ApiUse, label: string): Mark {
  return lastApplied
    ? mark(lastApplied, `last applied as ${life.apiVersion}, ${label}`)
    : mark(object.field.get('apiVersion'), label);
}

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
