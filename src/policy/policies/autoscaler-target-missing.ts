import { SCALABLE_RESOURCES } from '../../kube/kinds/registry.ts';
import { type ApiResource, isCustomResource } from '../../kube/objects/api-resource.ts';
import { hasController, mayReplace, titleOf } from '../cel/object.ts';
import { all, type Cel, listOf, not, sentence } from '../cel/syntax.ts';
import { against, type Guard, type Role } from '../guard.ts';

const rule = 'autoscaler-target-missing' as const;
const SCALER: Role = { name: 'scaler', kinds: ['HorizontalPodAutoscaler'] };
const RIVAL: Role = { ...SCALER, name: 'rival' };

/** The autoscaler's controller accepts a kind in its usual spelling, or all in lower case. */
const spellingsOf = (resources: readonly ApiResource[]) =>
  resources.flatMap(({ kind }) => [kind, kind.toLowerCase()]);
const CUSTOM_KINDS = spellingsOf(SCALABLE_RESOURCES.filter(isCustomResource));
/** OpenShift's DeploymentConfig also scales under plain v1. */
const RESOLVING_KINDS = [
  ...spellingsOf(SCALABLE_RESOURCES.filter((each) => !isCustomResource(each))),
  'DeploymentConfig',
];

function targetOf({ name }: Role): Cel {
  return `${name}.spec.scaleTargetRef`;
}

function apiVersionOf(role: Role): Cel {
  return `${targetOf(role)}.?apiVersion.orValue('')`;
}

/** Returns the target's API group, or '' for a built-in one. A custom group always has a dot. */
function customGroupOf(role: Role): Cel {
  return `(${apiVersionOf(role)}.contains('.') ? ${apiVersionOf(role)}.split('/')[0] : '')`;
}

const target = targetOf(SCALER);
const targetTitle = `${target}.kind + ' ' + ${target}.name`;

const sharedTarget = {
  rule,
  fault: all(
    `${target}.name == ${targetOf(RIVAL)}.name`,
    `${target}.kind.lowerAscii() == ${targetOf(RIVAL)}.kind.lowerAscii()`,
    `${customGroupOf(SCALER)} == ${customGroupOf(RIVAL)}`,
  ),
};
const conflict = sentence`${titleOf('scaler')} and ${titleOf('rival')} both scale ${targetTitle}, and Kubernetes stops both`;

// An operator such as KEDA, or a release, may be about to delete the autoscaler that it replaces.
const isPermanent = all(not(hasController('scaler')), not(mayReplace('scaler', 'rival')));

export const autoscalerTargetMissing: readonly Guard[] = [
  {
    rule,
    subject: SCALER,
    fault: all(
      `${customGroupOf(SCALER)} == ''`,
      not(`${target}.kind in ${listOf(RESOLVING_KINDS)}`),
      not(`${target}.kind in ${listOf(CUSTOM_KINDS)} && ${apiVersionOf(SCALER)} == ''`),
    ),
    message: sentence`${titleOf('scaler')} will never scale anything: its target, ${targetTitle}, is of no built-in kind that has replicas. Give the apiVersion and kind exactly as a Deployment or StatefulSet has them.`,
  },
  ...against(SCALER, RIVAL, {
    ...sharedTarget,
    provided: isPermanent,
    message: sentence`${conflict}. Keep one, with all of the metrics.`,
  }),
  ...against(SCALER, RIVAL, {
    ...sharedTarget,
    provided: not(isPermanent),
    warnsOnly: true,
    message: sentence`${conflict} until one is deleted.`,
  }),
];
