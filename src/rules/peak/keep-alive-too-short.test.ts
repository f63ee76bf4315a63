import { nodeService } from '../../../test/support/node-service.ts';
import { probed } from '../../../test/support/probed-service.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { keepAliveTooShort } from './keep-alive-too-short.ts';

const behind = (name, source = '', annotations = '') =>
  `kind: Ingress\nmetadata: {annotations: {${annotations}}}\nspec: {ingressClassName: ${name}}\n---\n${nodeService(source)}`;
const A_MINUTE_AND_MORE = 'server.keepAliveTimeout = 65_000;';
const built = (name: string, dockerfile: string, container = '') => `kind: Ingress
spec: {ingressClassName: ${name}}
---
kind: Service
---
${probed(container, dockerfile)}`;
const nginx = (name: string, site: string) =>
  built(
    name,
    `FROM nginx:1.27\nCOPY nginx.conf /etc/nginx/\n# nginx.conf\nhttp { keepalive_timeout 65; server { listen 8080; ${site} } }`,
  );

testRule(keepAliveTooShort, {
  fires: {
    "Node's default behind ingress-nginx": {
      yaml: behind('nginx'),
      severity: 'warning',
      says: ['after 5 s, by default', 'keeps them for 60 s', 'to 65 s'],
    },
    'a time that would do for an ALB, behind Google': {
      yaml: behind('gce', A_MINUTE_AND_MORE),
      severity: 'warning',
      at: 'keepAliveTimeout',
      says: '600 s',
    },
    'an ALB whose timeout has been raised': {
      yaml: behind(
        'alb',
        A_MINUTE_AND_MORE,
        'alb.ingress.kubernetes.io/load-balancer-attributes: idle_timeout.timeout_seconds=300',
      ),
      severity: 'warning',
      says: 'to 305 s',
    },
    'nginx behind Google': {
      yaml: nginx('gce', ''),
      severity: 'warning',
      at: 'keepalive_timeout 65',
    },
    'uvicorn with variables from a Secret': {
      yaml: built(
        'nginx',
        'FROM python:3.13\nCMD ["uvicorn", "shop:app"]',
        'envFrom: [{secretRef: {name: web}}]',
      ),
      severity: 'warning',
    },
  },
  fixes: {
    'a product of numbers': behind('nginx', 'server.keepAliveTimeout = 30 * 1000;'),
    'a flag in a Dockerfile': built(
      'nginx',
      'FROM python:3.13\nCMD ["uvicorn", "--timeout-keep-alive", "10", "shop:app"]',
    ),
    'a flag in a manifest': built(
      'nginx',
      'FROM python:3.13',
      'command: [uvicorn, --timeout-keep-alive=10, "shop:app"]',
    ),
  },
  passes: {
    'nginx behind ingress-nginx': nginx('nginx', ''),
    'a site of nginx with a longer time': nginx('gce', 'keepalive_timeout 11m;'),
    'a longer time than the proxy has': behind('nginx', A_MINUTE_AND_MORE),
    'a proxy that we do not know': behind('haproxy'),
    'no proxy': nodeService(''),
    'a proxy that closes each connection': behind(
      'nginx',
      '',
      'nginx.ingress.kubernetes.io/connection-proxy-header: close',
    ),
    "the controller's own shorter timeout": `kind: ConfigMap\napiVersion: v1\nmetadata: {name: ingress-nginx-controller, namespace: ingress}\ndata: {upstream-keepalive-timeout: "4"}\n---\n${behind('nginx')}`,
  },
});
