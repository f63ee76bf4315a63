import { lifeOf } from '../../kube/api-versions.ts';
import { formatKubeVersion } from '../../kube/version.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { adviceFor } from './api-advice.ts';

export const removedApi: Rule = {
  id: 'removed-api',
  operation: 'upgrade',
  severities: ['error'],
  what: 'An object uses an API version that the target version of Kubernetes no longer serves.',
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
    for (const object of context.inventory.objects) {
      const life = lifeOf(object);
      if (life?.removed === undefined || life.removed > context.targetVersion) continue;
      yield {
        severity: 'error',
        object,
        message: `${nameOf(object)} cannot be applied to Kubernetes ${formatKubeVersion(context.targetVersion)}, which no longer serves it as ${object.apiVersion}.`,
        marks: [
          mark(object.field.get('apiVersion'), `removed in ${formatKubeVersion(life.removed)}`),
        ],
        help: adviceFor(life, context),
      };
    }
  },
};
