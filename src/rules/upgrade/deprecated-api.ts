import { lifeOf } from '../../kube/api-versions.ts';
import { formatKubeVersion } from '../../kube/version.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { adviceFor } from './api-advice.ts';

export const deprecatedApi: Rule = {
  id: 'deprecated-api',
  operation: 'upgrade',
  severities: ['warning'],
  what: 'An object uses an API version that is deprecated in the target version, and is removed in a later one.',
  why: 'Both versions are served for now, so this is the time when it can be changed without tying the change to an upgrade.',
  example: `
- apiVersion: resource.k8s.io/v1beta1
+ apiVersion: resource.k8s.io/v1
  kind: DeviceClass`,
  fix: {
    safety: 'safe',
    note: 'The finding names the fields and defaults that change with the version.',
  },

  *check(context) {
    for (const object of context.inventory.objects) {
      const life = lifeOf(object);
      if (life?.deprecated === undefined || life.removed === undefined) continue;
      if (life.deprecated > context.targetVersion || life.removed <= context.targetVersion)
        continue;
      yield {
        severity: 'warning',
        object,
        message: `${nameOf(object)} cannot be applied as ${object.apiVersion} from Kubernetes ${formatKubeVersion(life.removed)} on.`,
        marks: [
          mark(
            object.field.get('apiVersion'),
            `deprecated since ${formatKubeVersion(life.deprecated)}`,
          ),
        ],
        help: adviceFor(life, context),
      };
    }
  },
};
