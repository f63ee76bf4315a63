import { push } from '../../base/change.ts';
import { unique } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { list } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Labels } from '../../kube/objects/labels.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { selects } from '../../kube/objects/selector.ts';
import { readService } from '../../kube/objects/service.ts';
import {
  interceptingEntryOf,
  readWebhooks,
  type Webhook,
  WEBHOOK_TYPES,
} from '../../kube/objects/webhook.ts';
import { NAMESPACE_NAME_LABEL } from '../../kube/pods/pod-affinity.ts';
import type { KubeVersion } from '../../kube/versions/version.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';

export const webhookDeadlock = defineRule({
  id: 'webhook-deadlock',
  operation: 'restart',
  stake: 'operation',
  scope: 'all',
  needs: ['webhooks', 'namespaces'],
  firesOnAbsenceOf: 'namespaces',
  severities: ['warning'],
  what: 'A webhook that fails closed is asked about its own pods or those of `kube-system`, or about pod bindings in nearly every namespace. Webhooks outside the cluster, and those with `matchConditions`, are left alone.',
  why: 'When all of its pods are down, as after a restart of the cluster, the API server refuses the very pods that would bring it back, or the network and DNS that it needs. Someone has to delete the webhook by hand.',
  example: `
  kind: MutatingWebhookConfiguration
  webhooks:
    - name: inject.example.com
      clientConfig:
        service: {namespace: injector, name: web}
      rules:
        - {apiGroups: [""], operations: [CREATE], resources: [pods]}
+     namespaceSelector:
+       matchExpressions:
+         - key: kubernetes.io/metadata.name
+           operator: NotIn
+           values: [kube-system, injector]`,
  fix: {
    safety: 'unsafe',
    note: 'Pods in the namespaces that are left out are no longer checked or changed by the webhook.',
  },

  *check({ inventory, kubeVersion }) {
    for (const webhook of inventory.ofType(...WEBHOOK_TYPES).flatMap(readWebhooks)) {
      if (!webhook.failsClosed || !webhook.service || webhook.hasConditions) continue;
      const service = inventory.find('Service', webhook.service.namespace, webhook.service.name);
      const servers = service ? inventory.workloadsOf(service) : [];
      const deadlock = deadlockOf(webhook, servers, inventory);
      if (!deadlock) continue;
      const policy = webhook.field.get('failurePolicy');
      yield {
        severity: 'warning',
        object: webhook.object,
        workloads: servers,
        message: `While the webhook ${webhook.name} of ${titleOf(webhook.object)} is down, ${deadlock.consequence}.`,
        marks: [
          mark(
            policy,
            `refuses requests when it cannot be reached${policy.isSet ? '' : ', by default'}`,
          ),
          mark(deadlock.resource, 'it is asked whenever one of these is created'),
        ],
        help: deadlock.help,
        fix: deadlock.needsExemption ? fixOf(webhook, inventory, kubeVersion) : undefined,
      };
    }
  },
});

interface Deadlock {
  readonly resource: Field;
  readonly consequence: string;
  readonly help: string;
  /** Whether the cure is to leave namespaces out. */
  readonly needsExemption?: boolean;
}

/** The feature gate NamespaceDefaultLabelName is on from this version. */
const NAME_LABEL_SINCE = 21;

function fixOf(
  { object, field, service }: Webhook,
  inventory: Inventory,
  kubeVersion: KubeVersion,
): Fix | undefined {
  const own = service?.namespace;
  if (!own || isPlaceholder(own) || kubeVersion < NAME_LABEL_SINCE) return undefined;
  // A chart or a base serves installations in other namespaces too.
  if (inventory.unitOf(object).rendering && own !== 'kube-system') return undefined;
  const values = unique(['kube-system', own]);
  const exemption = { key: NAMESPACE_NAME_LABEL, operator: 'NotIn', values };
  return {
    summary: `leave ${list(values)} out`,
    changes: [push(field.get('namespaceSelector', 'matchExpressions'), exemption)],
  };
}

/** Whether pods serve the webhook. A Service with no selector, like the API server's, may not. */
function leadsToPods({ service }: Webhook, inventory: Inventory): boolean {
  if (!service || (service.namespace === 'default' && service.name === 'kubernetes')) return false;
  const object = inventory.find('Service', service.namespace, service.name);
  return !object || readService(object).selector !== undefined;
}

const NO_LABELS: Labels = new Map();

function deadlockOf(
  webhook: Webhook,
  servers: readonly Workload[],
  inventory: Inventory,
): Deadlock | undefined {
  const covers = (namespace: string, labels: Labels) =>
    selects(webhook.namespaceSelector, inventory.namespaceLabels(namespace)) &&
    selects(webhook.objectSelector, labels);
  const pods = interceptingEntryOf(webhook, 'pods');
  const help = 'leave its own namespace and kube-system out with a namespaceSelector';

  if (pods) {
    const blocks = (consequence: string) => ({
      resource: pods,
      consequence,
      help,
      needsExemption: true,
    });
    const own = servers.find(({ pod }) => covers(pod.namespace, pod.labels));
    if (own) return blocks(`the pods of ${nameOf(own)}, which serve it, cannot be created`);
    if (covers('kube-system', NO_LABELS)) return blocks('pods cannot be created in kube-system');
    // If its pods were not seen, only an empty objectSelector is sure to match them.
    const takesEveryPod = servers.length === 0 && webhook.objectSelector.length === 0;
    const coversOwnNamespace = covers(webhook.service?.namespace ?? '', NO_LABELS);
    if (takesEveryPod && coversOwnNamespace && leadsToPods(webhook, inventory))
      return blocks('the pods that serve it cannot be created');
  }
  const bindings = interceptingEntryOf(webhook, 'pods/binding');
  if (!bindings || !covers('any-other-namespace', NO_LABELS)) return undefined;
  return {
    resource: bindings,
    consequence: 'almost no pod in the cluster can be scheduled',
    help: 'set failurePolicy: Ignore, or select only the namespaces that need it',
  };
}
