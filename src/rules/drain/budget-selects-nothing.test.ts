import { testRule } from '../../../test/support/rule-tester.ts';
import { budgetSelectsNothing } from './budget-selects-nothing.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const budget = (spec: string, metadata = '') =>
  `{kind: PodDisruptionBudget, metadata: {${metadata}}, spec: {${spec}}}`;

const WEB = '{kind: Deployment, spec: {replicas: 3}}';
const selecting = (labels: string, name = 'guard') =>
  budget(`maxUnavailable: 1, selector: {matchLabels: {${labels}}}`, `name: ${name}`);

testRule(budgetSelectsNothing, {
  fires: {
    'a misspelt value': {
      yaml: unit(WEB, selecting('app: wbe')),
      severity: 'warning',
      says: ['every pod of Deployment web', 'its pods lack app=wbe'],
      at: 'app: wbe',
      affects: ['Deployment/web'],
    },
    'one label too many': {
      yaml: unit(WEB, selecting('app: web, tier: front')),
      severity: 'warning',
      at: 'tier: front',
    },
    'the right value under another key': {
      yaml: unit(WEB, selecting('app.kubernetes.io/name: web')),
      severity: 'warning',
    },
    'the name of a workload, and other labels': {
      yaml: unit('kind: Rollout', selecting('role: storefront', 'web-pdb')),
      severity: 'warning',
    },
    'no selector': {
      yaml: unit(WEB, budget('maxUnavailable: 1, selector: null')),
      severity: 'warning',
      says: 'without a selector',
    },
    'an empty selector in policy/v1beta1': {
      yaml: unit(
        WEB,
        '{kind: PodDisruptionBudget, apiVersion: policy/v1beta1, spec: {selector: {}}}',
      ),
      severity: 'warning',
      says: 'selects nothing in policy/v1beta1',
    },
    'another short name, which an operator may use': {
      yaml: unit(WEB, selecting('app: db')),
      severity: 'advice',
      affects: [],
    },
    'another component of the same release': {
      yaml: unit(
        '{kind: Deployment, metadata: {name: storefront-web}}',
        selecting('app: storefront-api'),
      ),
      severity: 'advice',
    },
    'a near miss of a workload that has its own budget': {
      yaml: unit(WEB, budget('maxUnavailable: 1'), selecting('app: wbe')),
      severity: 'advice',
    },
  },
  passes: {
    'a Deployment': unit(WEB, selecting('app: web')),
    'a bare pod': unit('kind: Pod', selecting('app: web')),
    'a workload scaled to zero': unit(
      '{kind: Deployment, spec: {replicas: 0}}',
      selecting('app: web'),
    ),
    'a Rollout that borrows its template': unit(
      '{kind: Deployment, spec: {replicas: 0}}',
      '{kind: Rollout, spec: {template: null, workloadRef: {name: web}}}',
      selecting('app: web'),
    ),
    'an empty selector in policy/v1': unit(WEB, budget('selector: {}')),
    'an expression': unit(
      WEB,
      budget('selector: {matchExpressions: [{key: app, operator: In, values: [api, web]}]}'),
    ),
    'a placeholder in the selector': unit(WEB, selecting('app: "${APP}"')),
    'a placeholder in the labels': unit(
      '{kind: Deployment, spec: {template: {metadata: {labels: {app: "${APP}"}}}}}',
      selecting('app: web'),
    ),
    'a label that the controller adds': unit(
      'kind: StatefulSet',
      selecting('statefulset.kubernetes.io/pod-name: web-0'),
    ),
  },
});
