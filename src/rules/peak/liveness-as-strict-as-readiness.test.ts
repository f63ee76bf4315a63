import { testRule } from '../../../test/support/rule-tester.ts';
import { livenessAsStrictAsReadiness } from './liveness-as-strict-as-readiness.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const container = (fields: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {containers: [{name: web, ${fields}}]}}}}`;

const HEALTH = 'httpGet: {path: /health, port: 8080}';
const probes = (liveness = HEALTH, readiness = HEALTH) =>
  `livenessProbe: {${liveness}}, readinessProbe: {${readiness}}`;
const SAME = container(probes());
const gunicorn = (flags = '', fields = probes()) =>
  container(`image: 'python:3.12', command: [gunicorn, -b, ':8080', ${flags} app], ${fields}`);

testRule(livenessAsStrictAsReadiness, {
  fires: {
    'the same probes to a bounded pool': { yaml: gunicorn(), severity: 'warning' },
    'the same probes to asynchronous workers': {
      yaml: gunicorn('-k, gevent,'),
      severity: 'advice',
    },
    'the same TCP probes, which need no worker': {
      yaml: gunicorn('', probes('tcpSocket: {port: 8080}', 'tcpSocket: {port: 8080}')),
      severity: 'advice',
    },
    'the same probes behind an Ingress': {
      yaml: unit(SAME, 'kind: Service', 'kind: Ingress'),
      severity: 'warning',
      says: ['restarts it within 31 s', 'failureThreshold to 7'],
      at: 'livenessProbe',
      affects: ['Deployment/web'],
    },
    'the same probes behind a load balancer': {
      yaml: unit(SAME, '{kind: Service, spec: {type: LoadBalancer}}'),
      severity: 'warning',
    },
    'the same probes inside the cluster': { yaml: unit(SAME, 'kind: Service'), severity: 'advice' },
    'one port by name and by number, and only a longer initial delay': {
      yaml: container(
        `ports: [{name: http, containerPort: 8080}], ${probes('httpGet: {path: /health, port: http}, initialDelaySeconds: 60')}`,
      ),
      severity: 'advice',
    },
    'a longer timeout that still trips first': {
      yaml: container(probes(`${HEALTH}, timeoutSeconds: 2, failureThreshold: 1`)),
      severity: 'advice',
      says: 'restarts it within 12 s',
    },
    'a container that the outside traffic does not reach': {
      yaml: unit(
        `{kind: Deployment, spec: {template: {spec: {containers: [{name: web}, {name: agent, ${probes('exec: {command: [check]}', 'exec: {command: [check]}')}}]}}}}`,
        'kind: Service',
        'kind: Ingress',
      ),
      severity: 'advice',
      says: 'container agent',
    },
  },
  passes: {
    'one more failure': container(probes(`${HEALTH}, failureThreshold: 4`)),
    'a longer period': container(probes(`${HEALTH}, periodSeconds: 20`)),
    'a longer timeout': container(probes(`${HEALTH}, timeoutSeconds: 5`)),
    'another path': container(probes('httpGet: {path: /live, port: 8080}')),
    'another port': container(probes('httpGet: {path: /health, port: 9090}')),
    'another kind of handler': container(probes('tcpSocket: {port: 8080}')),
    'no readiness probe': container(`livenessProbe: {${HEALTH}}`),
    'a placeholder for the threshold': container(probes(`${HEALTH}, failureThreshold: "\${N}"`)),
    'a Job': container(probes(), 'Job'),
  },
});
