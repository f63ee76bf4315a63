import { testRule } from '../../../test/support/rule-tester.ts';
import { podWith } from '../../../test/support/servers.ts';
import { zombieBlindProbes } from './zombie-blind-probes.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const container = (fields: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {containers: [{name: web, ${fields}}]}}}}`;

const TCP = 'livenessProbe: {tcpSocket: {port: 8080}}';
const named = (name: string, probes = TCP, kind?: string) =>
  container(`ports: [{name: ${name}, containerPort: 8080}], ${probes}`, kind);
const service = (ports: string) => `{kind: Service, spec: {ports: [${ports}]}}`;
const ELSEWHERE = service('{port: 80, targetPort: 3000}, {port: 6379, targetPort: 8080}');
const nginx = (settings: string, ...others: object[]) =>
  podWith(
    [
      {
        name: 'web',
        image: 'nginx:1.27',
        livenessProbe: { tcpSocket: { port: 8080 } },
        volumeMounts: [{ name: 'main', mountPath: '/etc/nginx' }],
      },
      ...others,
    ],
    { main: { 'nginx.conf': settings } },
  );
const SITE = 'http { server { listen 8080; } }';

testRule(zombieBlindProbes, {
  fires: {
    'a port that nginx serves': { yaml: nginx(SITE), severity: 'warning' },
    "gunicorn's workers, which liveness should still not wait for": {
      yaml: container(`image: 'python:3.12', command: [gunicorn, -b, ':8080', app], ${TCP}`),
      severity: 'warning',
      says: 'probe readiness with httpGet',
    },
    'a port named http': {
      yaml: named('http', 'readinessProbe: {tcpSocket: {port: http}}'),
      severity: 'warning',
      says: 'HTTP port 8080',
      at: 'tcpSocket',
      affects: ['Deployment/web'],
    },
    'an appProtocol': {
      yaml: unit(container(TCP), service('{port: 8080, appProtocol: kubernetes.io/h2c}')),
      severity: 'warning',
    },
    'an Ingress': {
      yaml: unit(container(TCP), 'kind: Service', 'kind: Ingress'),
      severity: 'warning',
    },
    'an HTTP probe only at startup': {
      yaml: named('http', `${TCP}, startupProbe: {httpGet: {port: 8080}}`),
      severity: 'warning',
    },
    'liveness on another port than readiness': {
      yaml: named(
        'http',
        'livenessProbe: {tcpSocket: {port: 9000}}, readinessProbe: {tcpSocket: {port: 8080}}',
      ),
      severity: 'warning',
      says: 'HTTP port 8080',
    },
  },
  passes: {
    'a TCP proxy in nginx, beside sites that were not read': nginx(
      'stream { server { listen 8080; } } http { include sites.conf; }',
    ),
    'gRPC through nginx': nginx(
      'http { server { listen 8080 http2; location / { grpc_pass 127.0.0.1:50051; } } }',
    ),
    'another container asks that port over HTTP': nginx(SITE, {
      name: 'app',
      readinessProbe: { httpGet: { port: 8080 } },
    }),
    "php-fpm's FastCGI port": container(
      "image: 'php:8.3-fpm', livenessProbe: {tcpSocket: {port: 9000}}",
    ),
    'an HTTP probe as well': named('http', `${TCP}, readinessProbe: {httpGet: {port: 8080}}`),
    'a command as well': named('http', `${TCP}, readinessProbe: {exec: {command: [check]}}`),
    'no probes': named('http', ''),
    'a database': unit(named('postgres'), 'kind: Service'),
    'gRPC behind an Ingress': unit(named('grpc'), 'kind: Service', 'kind: Ingress'),
    'an Ingress to another port': unit(container(TCP), ELSEWHERE, 'kind: Ingress'),
    'a route that does not say which of two ports': unit(
      container(TCP),
      ELSEWHERE,
      '{kind: Route, apiVersion: route.openshift.io/v1, spec: {to: {name: web}}}',
    ),
    'a TCP route': unit(
      container(TCP),
      'kind: Service',
      '{kind: TCPRoute, apiVersion: gateway.networking.k8s.io/v1alpha2, spec: {rules: [{backendRefs: [{name: web, port: 80}]}]}}',
    ),
    'a placeholder for the port': named('http', 'livenessProbe: {tcpSocket: {port: "${PORT}"}}'),
    'a Job': named('http', TCP, 'Job'),
  },
});
