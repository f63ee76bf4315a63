import { testRule } from '../../../test/support/rule-tester.ts';
import { versionedSelector } from './versioned-selector.ts';

const selecting = (label: string, name = 'web', kind = 'Deployment') => `
  kind: ${kind}
  metadata: {name: "${name}"}
  spec: {selector: {matchLabels: {${label}}}, template: {metadata: {labels: {${label}}}}}`;
const VERSION = 'app.kubernetes.io/version';
const CHART = 'helm.sh/chart: web-1.4.2';

testRule(versionedSelector, {
  fires: {
    'two such labels, in one finding': {
      yaml: selecting(`${CHART}, ${VERSION}: 2.0.1`),
      severity: 'warning',
      says: `helm.sh/chart and ${VERSION}`,
      at: CHART,
      affects: ['Deployment/web'],
    },
    'the older chart label, on an Argo Rollout': {
      yaml: selecting('chart: web-0.1.0', 'web', 'Rollout'),
      severity: 'warning',
    },
    'a claim template': {
      yaml: `kind: StatefulSet\nspec: {volumeClaimTemplates: [{metadata: {labels: {${CHART}}}}]}`,
      severity: 'warning',
      at: CHART,
    },
    'an expression': {
      yaml: `
        kind: Deployment
        spec:
          selector: {matchExpressions: [{key: ${VERSION}, operator: In, values: [2.0.1]}]}
          template: {metadata: {labels: {${VERSION}: 2.0.1}}}`,
      severity: 'warning',
      says: `changes ${VERSION}`,
    },
    'a version that is filled in at each release': {
      yaml: selecting('helm.sh/chart: "web-${VERSION}"'),
      severity: 'warning',
    },
    'a name that only happens to hold the digit': {
      yaml: selecting(`${VERSION}: "2"`, 'oauth2-proxy'),
      severity: 'warning',
    },
    'a selector that an old API version copies from the pods': {
      yaml: `apiVersion: apps/v1beta1\nkind: Deployment\nspec: {selector: null, template: {metadata: {labels: {${CHART}}}}}`,
      severity: 'warning',
      says: 'copies all',
    },
  },
  passes: {
    'the label on the pods only': `kind: Deployment\nspec: {template: {metadata: {labels: {app: web, ${CHART}}}}}`,
    'a chart label with no version': selecting('chart: web'),
    'a chart label that is all placeholder': selecting('chart: "${CHART}"'),
    "Istio's version label, which names a track": selecting('version: v1'),
    'a version that never changes': selecting(`${VERSION}: latest`),
    'the version in the name': selecting(`${VERSION}: 2.0.1`, 'web-v2-0-1'),
    "the chart's version in the name": selecting(CHART, 'web-1-4-2'),
    'the same placeholder in the name': selecting(`${VERSION}: "\${VERSION}"`, 'web-${VERSION}'),
    'a Service, whose selector can change': `kind: Service\nspec: {selector: {${CHART}}}`,
    'a hook, which is recreated': `
      kind: Deployment
      metadata: {annotations: {helm.sh/hook: pre-upgrade}}
      spec: {selector: {matchLabels: {${CHART}}}, template: {metadata: {labels: {${CHART}}}}}`,
  },
});
