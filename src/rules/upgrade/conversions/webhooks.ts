import { type Change, set, setIfAbsent } from '../../../base/change.ts';
import { unique } from '../../../base/collections.ts';
import type { Field } from '../../../base/field.ts';
import type { KubeObject } from '../../../kube/objects/object.ts';
import type { Fix } from '../../rule.ts';

const OLD_DEFAULTS = Object.entries({
  admissionReviewVersions: ['v1beta1'],
  failurePolicy: 'Ignore',
  matchPolicy: 'Exact',
  timeoutSeconds: 30,
});

/** To admissionregistration.k8s.io/v1. Nothing if two have one name, which only their author can settle. */
export function convertWebhooks({ field }: KubeObject): Change[] | undefined {
  const webhooks = field.get('webhooks').items();
  if (unique(webhooks.map((each) => each.get('name').value)).length < webhooks.length)
    return undefined;
  return webhooks.flatMap((webhook) => [
    ...OLD_DEFAULTS.flatMap(([key, value]) => setIfAbsent(webhook.get(key), value)),
    ...(refusesDryRuns(webhook) ? [set(webhook.get('sideEffects'), 'NoneOnDryRun')] : []),
  ]);
}

/** The one old default that v1 does not let us keep. */
export function cautionOnDryRuns({
  field,
}: KubeObject): Pick<Fix, 'effect' | 'isUnsafe'> | undefined {
  const webhooks = field.get('webhooks').items().filter(refusesDryRuns);
  if (webhooks.length === 0) return undefined;
  return {
    isUnsafe: webhooks.some((each) => each.get('sideEffects').value === 'Some'),
    effect:
      'v1 has no webhooks that refuse dry runs, so these now get them, marked with dryRun, and must then change nothing outside the request.',
  };
}

function refusesDryRuns(webhook: Field): boolean {
  return !webhook.get('sideEffects').text()?.startsWith('None');
}
