import { testRule } from '../../../test/support/rule-tester.ts';
import { releasesCollide } from './releases-collide.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');

const NAME = 'name: "{{ .Release.Name }}-web"';
const OWN = '{app: web, release: "{{ .Release.Name }}"}';
const deployment = (labels: string) =>
  `{kind: Deployment, metadata: {${NAME}}, spec: {selector: {matchLabels: ${labels}}, template: {metadata: {labels: ${labels}}, spec: {containers: [{name: web}]}}}}`;
const service = (selector: string) =>
  `{kind: Service, metadata: {${NAME}}, spec: {selector: ${selector}}}`;
const WEB = deployment(OWN);

testRule(releasesCollide, {
  fires: {
    'a fixed name': {
      yaml: unit(WEB, '{kind: ConfigMap, metadata: {name: settings}}'),
      severity: 'advice',
      says: 'would be refused: ConfigMap settings',
      at: 'name: settings',
    },
    'a fixed name outside any namespace': {
      yaml: unit(WEB, '{kind: ClusterRole, apiVersion: rbac.authorization.k8s.io/v1}'),
      severity: 'advice',
      says: 'would be refused: ClusterRole web',
    },
    'a hook with a fixed name': {
      yaml: unit(WEB, '{kind: Job, metadata: {annotations: {helm.sh/hook: pre-upgrade}}}'),
      severity: 'advice',
      says: "would replace the first one's hooks",
    },
    'selectors without the release, once': {
      yaml: unit(deployment('{app: web}'), service('{app: web}')),
      severity: 'advice',
      says: ['Deployment first-web would also select', 'So would Service first-web'],
    },
    'a budget alone without the release': {
      yaml: unit(
        WEB,
        `{kind: PodDisruptionBudget, metadata: {${NAME}}, spec: {selector: {matchLabels: {app: web}}}}`,
      ),
      severity: 'advice',
      says: 'PodDisruptionBudget first-web would also select',
    },
  },
  passes: {
    'the release in every name and selector': unit(WEB, service(OWN)),
    'plain manifests': unit('kind: Deployment', 'kind: Service'),
    'a namespace for each release':
      '{kind: Deployment, metadata: {namespace: "{{ .Release.Name }}"}}',
    'a generated name': unit(WEB, '{kind: Job, metadata: {name: null, generateName: migrate-}}'),
    'a CustomResourceDefinition': unit(
      WEB,
      '{kind: CustomResourceDefinition, apiVersion: apiextensions.k8s.io/v1}',
    ),
    'a Service without a selector': unit(WEB, service('{}')),
  },
});
