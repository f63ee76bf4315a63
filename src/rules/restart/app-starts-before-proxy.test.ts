import {
  ISTIO,
  istioOperator,
  LINKERD,
  linkerdConfig,
  meshed,
  withProxyConfig,
} from '../../../test/support/meshed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { appStartsBeforeProxy } from './app-starts-before-proxy.ts';

const running = (script: string) => `containers: [{name: web, command: [sh, -c, "${script}"]}]`;
const FETCHES = running('curl -fO http://settings/web && exec web');
const init = (more = '') =>
  `initContainers: [{name: wait, image: busybox, command: [sh, -c, "until wget http://api/up; do sleep 1; done"], ${more}}]`;
const HELD = withProxyConfig('holdApplicationUntilProxyStarts: true');
const CNI = istioOperator('components: {cni: {enabled: true}}');
const injected = (fields = '') =>
  meshed(
    '',
    `containers: [{name: web}, {name: istio-proxy, image: istio/proxyv2:1.20.0, ${fields}}]`,
  );
const READY = 'readinessProbe: {httpGet: {path: /healthz/ready, port: 15021}}';
const onOld = (yaml: string) => ({ yaml, kubeVersion: 30 });

testRule(appStartsBeforeProxy, {
  fires: {
    'a download at the start': {
      ...onOld(meshed(ISTIO, FETCHES)),
      severity: 'warning',
      says: ['web can call out', 'holdApplicationUntilProxyStarts: true'],
      affects: ['Deployment/web'],
    },
    "a migration in the image's entrypoint": {
      ...onOld(`${meshed(ISTIO)}
  # Dockerfile
  FROM python:3.13-slim
  COPY start.sh /start.sh
  CMD ["/start.sh"]
  # start.sh
  #!/bin/sh
  set -e
  python manage.py migrate
  exec gunicorn shop.wsgi`),
      severity: 'warning',
      at: 'manage.py migrate',
    },
    'Linkerd, told not to wait': {
      yaml: meshed(`annotations: {${LINKERD}, config.linkerd.io/proxy-await: disabled}`, FETCHES),
      kubeVersion: 28,
      severity: 'warning',
    },
    'no call in sight': { ...onOld(meshed(ISTIO)), severity: 'advice' },
    'a proxy in the manifest': {
      yaml: injected(READY),
      severity: 'advice',
      says: 'move istio-proxy',
    },
    'one with no check to wait for': { yaml: injected(), severity: 'advice' },
    'one that cannot be native': {
      yaml: injected(READY),
      kubeVersion: 28,
      severity: 'advice',
      says: 'inject the proxy again',
    },
    'a proxy that may be native': { yaml: meshed(ISTIO, FETCHES), severity: 'advice' },
    'an init container under the CNI plugin': {
      ...onOld(meshed(HELD, init()) + CNI),
      severity: 'warning',
      says: ['stay in Init', 'nativeSidecar'],
    },
    "an init container under Linkerd's CNI plugin": {
      yaml: meshed(`annotations: {${LINKERD}}`, init()) + linkerdConfig('cniEnabled: true'),
      kubeVersion: 28,
      severity: 'warning',
      says: 'user 2102',
    },
    'an init container under strict mutual TLS': {
      ...onOld(`${meshed(HELD, init())}
  ---
  apiVersion: security.istio.io/v1
  kind: PeerAuthentication
  spec: {mtls: {mode: STRICT}}`),
      severity: 'warning',
    },
  },
  passes: {
    'the annotation': onOld(meshed(HELD, FETCHES)),
    'the setting for the whole mesh': onOld(
      meshed(ISTIO, FETCHES) +
        istioOperator('meshConfig: {defaultConfig: {holdApplicationUntilProxyStarts: true}}'),
    ),
    'a native sidecar': meshed(ISTIO, `${FETCHES}, ${init()}`) + istioOperator('tag: 1.27.0'),
    'Linkerd, which waits by default': onOld(meshed(`annotations: {${LINKERD}}`, FETCHES)),
    'a script that waits for the proxy': onOld(
      meshed(
        ISTIO,
        running('until curl -f localhost:15021/healthz/ready; do sleep 1; done; curl http://a'),
      ),
    ),
    'a native proxy in the manifest': meshed(
      '',
      'initContainers: [{name: istio-proxy, restartPolicy: Always}]',
    ),
    'a first container that holds the others': meshed(
      '',
      'containers: [{name: istio-proxy, lifecycle: {postStart: {exec: {command: [pilot-agent, wait]}}}}, {name: web}]',
    ),
    'a gateway': meshed('', 'containers: [{name: istio-proxy}]'),
    'no mesh': onOld(meshed('', FETCHES)),
    'an init container that runs before the redirection': onOld(meshed(HELD, init())),
    "an init container with the proxy's user": onOld(
      meshed(HELD, init('securityContext: {runAsUser: 1337}')) + CNI,
    ),
  },
});
