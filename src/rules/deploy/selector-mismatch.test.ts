import { testRule } from '../../../test/support/rule-tester.ts';
import { selectorMismatch } from './selector-mismatch.ts';

const selecting = (selector: string, labels = '{app: web}', kind = 'Deployment') => `
  kind: ${kind}
  spec: {selector: ${selector}, template: {metadata: {labels: ${labels}}}}`;
const WEB = '{matchLabels: {app: web}}';

testRule(selectorMismatch, {
  fires: {
    'a missing selector': {
      yaml: selecting('null'),
      severity: 'error',
      says: 'selector is missing',
      affects: ['Deployment/web'],
    },
    'an empty selector': {
      yaml: selecting('{matchLabels: {}}', '{app: web}', 'DaemonSet'),
      severity: 'error',
      says: 'selector is empty',
      at: 'selector:',
    },
    'another value': {
      yaml: selecting('{matchLabels: {app: api}}'),
      severity: 'error',
      says: ['asks for app=api', 'the pods have app=web'],
      at: 'app: api',
    },
    'an expression that excludes the pods': {
      yaml: selecting('{matchExpressions: [{key: app, operator: NotIn, values: [web]}]}'),
      severity: 'error',
      says: 'app notin (web)',
    },
    'a label that only the controller adds': {
      yaml: selecting(
        '{matchLabels: {apps.kubernetes.io/pod-index: "0"}}',
        '{app: web}',
        'StatefulSet',
      ),
      severity: 'error',
      says: 'the pods have no apps.kubernetes.io/pod-index',
    },
    'a placeholder for a label that the pods lack': {
      yaml: selecting('{matchLabels: {tier: "${TIER}"}}'),
      severity: 'error',
    },
    'a workload scaled to zero, which is refused all the same': {
      yaml: 'kind: Deployment\nspec: {replicas: 0, selector: null}',
      severity: 'error',
    },
  },
  passes: {
    'more labels on the pods': selecting(WEB, '{app: web, tier: front}'),
    'expressions that hold': selecting(
      '{matchExpressions: [{key: app, operator: Exists}, {key: canary, operator: NotIn, values: [a]}]}',
    ),
    'an old API version, which copies the labels': `apiVersion: extensions/v1beta1\nkind: Deployment\nspec: {selector: null}`,
    'a Job, whose selector is generated': 'kind: Job',
    "another project's StatefulSet":
      'apiVersion: apps.kruise.io/v1beta1\nkind: StatefulSet\nspec: {selector: null}',
    'labels without matchLabels, which are an invalid value': selecting('{app: web}'),
    'a placeholder for a value': selecting(WEB, '{app: "${APP}"}'),
    "a placeholder for a label's key": selecting(WEB, '{"${KEY}": web}'),
    'a placeholder for all of the labels': selecting(WEB, '"${LABELS}"'),
    'a placeholder for the template': 'kind: Deployment\nspec: {template: "${TEMPLATE}"}',
    'a placeholder for the spec': 'kind: Deployment\nspec: ${SPEC}',
  },
});
