import { SCALABLE_RESOURCES } from '../../kube/kinds/registry.ts';
import { groupOfResource, isCustomResource } from '../../kube/objects/api-resource.ts';
import { hasController, mayReplace, titleOf } from '../cel/object.ts';
import { all, type Cel, listOf, not, sentence } from '../cel/syntax.ts';
import { against, type Guard, type Role } from '../guard.ts';

const rule = 'autoscaler-target-missing' as const;
const SCALER: Role = { name: 'scaler', kinds: ['HorizontalPodAutoscaler'] };
const RIVAL: Role = { ...SCALER, name: 'rival' };

/** The controller finds a target by its group and its kind, in the usual spelling or lower case. */
const RESOLVING_TARGETS = SCALABLE_RESOURCES.filter((each) => !isCustomResource(each)).flatMap(
  (each) => [each.kind, each.kind.toLowerCase()].map((kind) => `${groupOfResource(each)}/${kind}`),
);

function targetOf({ name }: Role): Cel {
  return `${name}.spec.scaleTargetRef`;
}

function apiVersionOf(role: Role): Cel {
  return `${targetOf(role)}.?apiVersion.orValue('')`;
}

function groupOf(role: Role): Cel {
  return `(${apiVersionOf(role)}.contains('/') ? ${apiVersionOf(role)}.split('/')[0] : '')`;
}

const target = targetOf(SCALER);
const targetTitle = `${target}.kind + ' ' + ${target}.name`;

const sharedTarget = {
  rule,
  fault: all(
    `${target}.name == ${targetOf(RIVAL)}.name`,
    `${target}.kind.lowerAscii() == ${targetOf(RIVAL)}.kind.lowerAscii()`,
    `${groupOf(SCALER)} == ${groupOf(RIVAL)}`,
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
      // A custom group always has a dot, and any of its kinds may scale.
      not(`${groupOf(SCALER)}.contains('.')`),
      not(`(${groupOf(SCALER)} + '/' + ${target}.kind) in ${listOf(RESOLVING_TARGETS)}`),
      // OpenShift's DeploymentConfig also scales under plain v1.
      `${target}.kind != 'DeploymentConfig'`,
    ),
    message: sentence`${titleOf('scaler')} will never scale anything: its target, ${targetTitle}, is of no kind that has replicas in the group of its apiVersion. Give the apiVersion and kind exactly as a Deployment or StatefulSet has them.`,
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
