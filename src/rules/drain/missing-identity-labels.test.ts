import { testRule } from '../../../test/support/rule-tester.ts';
import { missingIdentityLabels } from './missing-identity-labels.ts';

const TWO = 'app.kubernetes.io/name: shop, app.kubernetes.io/instance: eu';
const ALL = `{${TWO}, app.kubernetes.io/component: web}`;
const labelled = (labels: string) =>
  `{kind: Deployment, spec: {template: {metadata: {labels: ${labels}}}}}`;
const inChart = (labels: string) =>
  `{kind: Deployment, metadata: {name: "{{ .Release.Name }}-shop", annotations: {team: "{{ .Values.team }}"}}, spec: {template: {metadata: {labels: {${labels}}}, spec: {containers: [{name: api}]}}}}`;

testRule(missingIdentityLabels, {
  fires: {
    'none of the three': {
      yaml: 'kind: CronJob',
      severity: 'advice',
      says: 'lack app.kubernetes.io/name, app.kubernetes.io/instance and app.kubernetes.io/component',
      at: 'labels:',
    },
    'no component': {
      yaml: labelled(`{${TWO}}`),
      severity: 'advice',
      says: ['lack app.kubernetes.io/component.', 'add it'],
    },
    'labels on the Deployment but not on its pods': {
      yaml: `{kind: Deployment, metadata: {labels: ${ALL}}}`,
      severity: 'advice',
    },
  },
  fixes: {
    'a chart, whose names hold the release': inChart(
      'app.kubernetes.io/name: shop, app.kubernetes.io/instance: "{{ .Release.Name }}"',
    ),
    'a chart with the older labels': inChart('app: shop, release: "{{ .Release.Name }}"'),
  },
  passes: {
    'all three': labelled(ALL),
    'a placeholder for a value': labelled(`{${TWO}, app.kubernetes.io/component: "\${PART}"}`),
    'a placeholder for all of the labels': labelled('"${LABELS}"'),
    'a test pod': '{kind: Pod, metadata: {annotations: {helm.sh/hook: test}}}',
  },
});
