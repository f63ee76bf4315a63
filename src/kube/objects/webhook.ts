import type { Field } from '../../base/field.ts';
import type { KubeObject } from './object.ts';
import { readSelector, type Selector } from './selector.ts';

export const WEBHOOK_TYPES = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'];

export interface Webhook {
  readonly object: KubeObject;
  readonly field: Field;
  readonly name: string;
  /** Requests are refused while it cannot be reached. */
  readonly failsClosed: boolean;
  readonly service: { readonly namespace: string; readonly name: string } | undefined;
  readonly namespaceSelector: Selector;
  readonly objectSelector: Selector;
  /** It narrows its requests further with CEL, which we do not evaluate. */
  readonly hasConditions: boolean;
}

export function readWebhooks(object: KubeObject): Webhook[] {
  const defaultPolicy = object.apiVersion.endsWith('/v1beta1') ? 'Ignore' : 'Fail';
  return object.field
    .get('webhooks')
    .items()
    .map((field) => {
      const service = field.get('clientConfig', 'service');
      const [namespace, name] = [service.get('namespace').text(), service.get('name').text()];
      return {
        object,
        field,
        name: field.get('name').text() ?? '',
        failsClosed: (field.get('failurePolicy').text() ?? defaultPolicy) === 'Fail',
        service: name === undefined ? undefined : { namespace: namespace ?? '', name },
        namespaceSelector: readSelector(field.get('namespaceSelector')) ?? [],
        objectSelector: readSelector(field.get('objectSelector')) ?? [],
        hasConditions: field.get('matchConditions').items().length > 0,
      };
    });
}

const WRITTEN_AS = {
  pods: ['pods', 'pods/*', '*', '*/*'],
  'pods/binding': ['pods/binding', 'pods/*', '*/binding', '*/*'],
};

/** The entry of its `resources` through which it is asked when one of these is created. */
export function interceptionOf(
  webhook: Webhook,
  resource: keyof typeof WRITTEN_AS,
): Field | undefined {
  const has = (field: Field, wanted: string) =>
    field.texts().some((text) => text === wanted || text === '*');
  return webhook.field
    .get('rules')
    .items()
    .filter((rule) => has(rule.get('apiGroups'), '') && has(rule.get('operations'), 'CREATE'))
    .filter((rule) => rule.get('scope').value !== 'Cluster')
    .flatMap((rule) => rule.get('resources').items())
    .find((entry) => WRITTEN_AS[resource].includes(entry.text() ?? ''));
}
