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

/** Converts to v1. Returns undefined if two webhooks share a name, which the author must fix. */
export function convertWebhooks({ field }: KubeObject): Change[] | undefined {
  const webhooks = field.get('webhooks').items();
  if (unique(webhooks.map((each) => each.get('name').value)).length < webhooks.length)
    return undefined;
  return webhooks.flatMap((webhook) => [
    ...OLD_DEFAULTS.flatMap(([key, value]) => setIfAbsent(webhook.get(key), value)),
    ...(refusesDryRuns(webhook) ? [set(webhook.get('sideEffects'), 'NoneOnDryRun')] : []),
  ]);
}

/** Warns about webhooks that refuse dry runs, the one old default that v1 does not allow. */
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
