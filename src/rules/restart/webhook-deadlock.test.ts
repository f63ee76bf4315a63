import { testRule } from '../../../test/support/rule-tester.ts';
import { webhookDeadlock } from './webhook-deadlock.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');

const SERVER = unit(
  '{kind: Deployment, metadata: {namespace: injector}}',
  '{kind: Service, metadata: {namespace: injector}}',
);
const webhook = (
  fields = '',
  {
    kind = 'Mutating',
    resource = 'pods',
    operation = 'CREATE',
    client = 'service: {namespace: injector, name: web}',
    version = 'v1',
  } = {},
) =>
  `{kind: ${kind}WebhookConfiguration, apiVersion: admissionregistration.k8s.io/${version}, webhooks: [{name: inject.example.com, clientConfig: {${client}}, sideEffects: None, admissionReviewVersions: [v1], rules: [{apiGroups: [""], apiVersions: [v1], operations: ["${operation}"], resources: ["${resource}"]}], ${fields}}]}`;
const except = (namespaces: string) =>
  `namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [${namespaces}]}]}`;
const OPT_IN = 'namespaceSelector: {matchLabels: {inject: enabled}}';

testRule(webhookDeadlock, {
  fires: {
    'its own pods': {
      yaml: unit(SERVER, webhook()),
      severity: 'warning',
      says: [
        'of MutatingWebhookConfiguration web is down',
        'Deployment injector/web, which serve it',
        'by default',
      ],
      affects: ['Deployment/web'],
    },
    'a validating configuration, told apart from a mutating one': {
      yaml: unit(webhook('', { kind: 'Validating' }), SERVER),
      severity: 'warning',
      says: 'of ValidatingWebhookConfiguration web is down',
    },
    'kube-system, through wildcards': {
      yaml: unit(
        SERVER,
        webhook(`failurePolicy: Fail, ${except('injector')}`, { resource: '*', operation: '*' }),
      ),
      severity: 'warning',
      says: 'cannot be created in kube-system',
      at: 'failurePolicy',
    },
    'its own namespace, with its pods unseen': {
      yaml: webhook(except('kube-system')),
      severity: 'warning',
      says: 'the pods that serve it',
    },
    'its own namespace, which opts in': {
      yaml: unit(
        SERVER,
        webhook(OPT_IN),
        '{kind: Namespace, metadata: {name: injector, labels: {inject: enabled}}}',
      ),
      severity: 'warning',
    },
    'bindings nearly everywhere': {
      yaml: webhook(except('kube-system, injector'), { resource: 'pods/binding' }),
      severity: 'warning',
      says: 'can be scheduled',
    },
  },
  passes: {
    'failing open': unit(SERVER, webhook('failurePolicy: Ignore')),
    'v1beta1, which fails open by default': unit(SERVER, webhook('', { version: 'v1beta1' })),
    'a placeholder for the policy': unit(SERVER, webhook('failurePolicy: "${POLICY}"')),
    'both namespaces left out': unit(SERVER, webhook(except('kube-system, injector'))),
    'a placeholder among those left out': unit(
      SERVER,
      webhook(except('kube-system, "${NAMESPACE}"')),
    ),
    'namespaces that opt in': unit(SERVER, webhook(OPT_IN)),
    'pods that opt in': unit(SERVER, webhook('objectSelector: {matchLabels: {inject: enabled}}')),
    'bindings in namespaces that opt in': webhook(OPT_IN, { resource: 'pods/binding' }),
    'only updates': unit(SERVER, webhook('', { operation: 'UPDATE' })),
    'another subresource': unit(SERVER, webhook('', { resource: 'pods/exec' })),
    'conditions that are not evaluated': unit(
      SERVER,
      webhook('matchConditions: [{name: never, expression: "false"}]'),
    ),
    'a server outside the cluster': webhook('', { client: 'url: "https://example.com"' }),
    'a Service that leads outside the cluster': unit(
      webhook(except('kube-system')),
      '{kind: Service, metadata: {namespace: injector}, spec: {type: ExternalName}}',
    ),
  },
});
