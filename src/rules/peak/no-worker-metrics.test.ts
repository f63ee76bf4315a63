import { testRule } from '../../../test/support/rule-tester.ts';
import { noWorkerMetrics } from './no-worker-metrics.ts';

const PHP = "{name: web, image: 'php:8.3-fpm'}";
const pod = (containers: string, annotations = '', kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {metadata: {annotations: {${annotations}}}, spec: {containers: [${containers}]}}}}`;
const gunicorn = (flags = '') =>
  pod(`{name: web, image: 'python:3.12', command: [gunicorn, ${flags} app]}`);

testRule(noWorkerMetrics, {
  fires: {
    'php-fpm alone': {
      yaml: pod(PHP),
      severity: 'advice',
      says: 'php-fpm pool www',
      affects: ['Deployment/web'],
    },
    "gunicorn's sync workers": { yaml: gunicorn(), severity: 'advice' },
    'scraping switched off': {
      yaml: pod(PHP, "prometheus.io/scrape: 'false'"),
      severity: 'advice',
    },
    'Datadog for logs only': {
      yaml: pod(PHP, "ad.datadoghq.com/web.logs: '[]'"),
      severity: 'advice',
    },
  },
  passes: {
    'an exporter': pod(`${PHP}, {name: fpm, image: 'hipages/php-fpm_exporter:2'}`),
    'a metrics port': pod(
      "{name: web, image: 'php:8.3-fpm', ports: [{name: metrics, containerPort: 9253}]}",
    ),
    'a scrape annotation': pod(PHP, "prometheus.io/scrape: 'true'"),
    'a Datadog check': pod(PHP, "ad.datadoghq.com/web.checks: '{}'"),
    statsd: gunicorn("--statsd-host, 'localhost:8125',"),
    'asynchronous workers': gunicorn('-k, gevent,'),
    'nginx alone': pod("{name: web, image: 'nginx:1.27'}"),
    'a Job': pod(PHP, '', 'Job'),
  },
});
