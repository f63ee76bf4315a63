import { testRule } from '../../../test/support/rule-tester.ts';
import { serviceSelectsStrangers } from './service-selects-strangers.ts';

const served = (service = '', spec = '') => `
  kind: Deployment
  spec: {${spec}}
  ---
  kind: Service
  spec: {${service}}`;
const other = (kind: string, metadata = '', container = '', spec = '') => `
  ---
  kind: ${kind}
  metadata: {name: other, ${metadata}}
  spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, ${container}}]}}, ${spec}}`;
const hook = (event: string) => other('Job', `annotations: {helm.sh/hook: ${event}}`);
const SELECTOR = 'selector: {matchLabels: {app: web}}';
const deployment = (container: string, spec = '') =>
  other('Deployment', '', container, `${SELECTOR}, ${spec}`);

testRule(serviceSelectsStrangers, {
  fires: {
    'a migration hook': {
      yaml: served() + hook('pre-upgrade'),
      severity: 'warning',
      says: ['to Job other', 'port 8080'],
      at: 'selector:',
      affects: ['Deployment/web'],
    },
    'a Job beside a server that declares no port': {
      yaml: served('ports: [{port: 3000}]') + other('Job'),
      severity: 'warning',
      says: 'port 3000',
    },
    'a worker from the same image': {
      yaml: served() + deployment('image: example.com/web:1, args: [work]'),
      severity: 'warning',
      says: 'to Deployment other',
    },
    'a cache on another port, once for all ports': {
      yaml:
        served('ports: [{port: 8080}, {port: 80, targetPort: 8080}]') +
        deployment('ports: [{containerPort: 6379}]'),
      severity: 'warning',
    },
  },
  passes: {
    'a named target port': served('ports: [{port: 80, targetPort: http}]') + other('Job'),
    'a headless Service': served('clusterIP: None') + other('Job'),
    'a Job in another namespace': served() + other('Job', 'namespace: shop'),
    'a hook that ends before the Service exists': served() + hook('pre-install'),
    'a test hook': served() + hook('test'),
    'a suspended Job': served() + other('Job', '', '', 'suspend: true'),
    'a workload scaled to zero': served() + deployment('', 'replicas: 0'),
    'a canary that declares the port': served() + deployment('ports: [{containerPort: 8080}]'),
    'a canary that only probes the port':
      served() + deployment('readinessProbe: {tcpSocket: {port: 8080}}'),
    'a canary of the same program': served() + deployment('image: example.com/web:2'),
    'a placeholder for its port': served() + deployment('ports: [{containerPort: "${PORT}"}]'),
    'a placeholder for all of its ports': served() + deployment('ports: "${PORTS}"'),
  },
});
