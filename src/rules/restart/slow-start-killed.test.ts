import { testRule } from '../../../test/support/rule-tester.ts';
import { slowStartKilled } from './slow-start-killed.ts';

const pod = (spec: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {${spec}}}}}`;
const container = (fields: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {containers: [{name: web, ${fields}}]}}}}`;

const liveness = (timing = '') => `livenessProbe: {httpGet: {port: 8080}, ${timing}}`;

testRule(slowStartKilled, {
  fires: {
    'the defaults': {
      yaml: container(liveness()),
      severity: 'advice',
      says: 'more than 20 s',
      at: 'livenessProbe',
    },
    'the delay and all periods but one': {
      yaml: container(liveness('initialDelaySeconds: 30, periodSeconds: 5, failureThreshold: 4')),
      severity: 'advice',
      says: 'more than 45 s',
    },
    'zeros, which mean the defaults': {
      yaml: container(liveness('periodSeconds: 0, failureThreshold: 0')),
      severity: 'advice',
      says: 'more than 20 s',
    },
    'a sidecar': {
      yaml: pod(`initContainers: [{name: proxy, restartPolicy: Always, ${liveness()}}]`),
      severity: 'advice',
      says: 'Container proxy',
    },
  },
  passes: {
    'a startup probe': container(`${liveness()}, startupProbe: {tcpSocket: {port: 8080}}`),
    'only readiness': container('readinessProbe: {httpGet: {port: 8080}}'),
    'no probes': 'kind: Deployment',
    'a placeholder for the delay': container(liveness('initialDelaySeconds: "${DELAY}"')),
  },
});
