import { appliedVersionOf, STORED_RELEASE_TYPE } from '../../inventory/snapshot.ts';
import { isRemoved, lifeOf } from '../../kube/api-versions.ts';
import { type KubeObject } from '../../kube/object.ts';
import { formatKubeVersion } from '../../kube/version.ts';
import { list } from '../../source/words.ts';
import { mark, type Report, type Rule, type RuleContext } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { adviceFor } from './api-advice.ts';

export const removedApi: Rule = {
  id: 'removed-api',
  operation: 'upgrade',
  severities: ['error'],
  what: 'An object uses an API version that the target version of Kubernetes no longer serves. On a cluster, so does what kubectl last applied, or what Helm has stored of a release.',
  why: 'What is already in the cluster keeps running, so the upgrade itself looks fine. The next deploy fails with "no matches for kind", often when it is an urgent one.',
  example: `
- apiVersion: policy/v1beta1
+ apiVersion: policy/v1
  kind: PodDisruptionBudget
  spec: {maxUnavailable: 1}`,
  fix: {
    safety: 'safe',
    note: 'The finding names the fields and defaults that change with the version.',
  },

  *check(context) {
    for (const release of context.inventory.ofType(STORED_RELEASE_TYPE))
      yield* inStoredRelease(release, context);
    for (const object of context.inventory.objects) {
      const apiVersion = appliedVersionOf(object);
      const life = lifeOf({ apiVersion, kind: object.kind });
      if (life?.removed === undefined || life.removed > context.targetVersion) continue;
      yield {
        severity: 'error',
        object,
        message: `${nameOf(object)} cannot be applied to Kubernetes ${formatKubeVersion(context.targetVersion)}, which no longer serves it as ${apiVersion}.`,
        marks: [
          mark(object.field.get('apiVersion'), `removed in ${formatKubeVersion(life.removed)}`),
        ],
        help: adviceFor(life, context),
      };
    }
  },
};

/** Helm reads the old manifest to upgrade a release, and fails on it even if the chart has been corrected. */
function* inStoredRelease(release: KubeObject, { targetVersion }: RuleContext): Iterable<Report> {
  const gone = release.field
    .get('spec', 'objects')
    .items()
    .flatMap((item) => {
      const [apiVersion = '', kind = '', name = ''] = ['apiVersion', 'kind', 'name'].map((key) =>
        item.get(key).text(),
      );
      const life = lifeOf({ apiVersion, kind });
      return life && isRemoved(life, targetVersion) ? `${kind} ${name} as ${apiVersion}` : [];
    });
  if (gone.length === 0) return;
  yield {
    severity: 'error',
    object: { ...release, kind: 'HelmRelease' },
    message: `On Kubernetes ${formatKubeVersion(targetVersion)}, helm cannot upgrade the release ${release.namespace}/${release.name}: it has stored ${list(gone, 3)}.`,
    marks: [mark(release.field, "Helm's record of the release")],
    help: 'upgrade the release with a corrected chart before the cluster; afterwards it takes the mapkubeapis plugin',
  };
}
