import { nodeService, onSigterm } from '../../../test/support/node-service.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { noDrainDelay } from './no-drain-delay.ts';

const serving = (replicas: number, pod = '', service = 'spec: {}') => `
  kind: Deployment
  spec: {replicas: ${replicas}, template: {spec: {${pod}}}}
  ---
  kind: Service
  ${service}`;
const web = (fields: string) => `containers: [{name: web, ${fields}}]`;
const preStop = (hook: string) => `lifecycle: {preStop: ${hook}}`;
const SLEEP = preStop('{sleep: {seconds: 5}}');
const BALANCED = 'spec: {type: LoadBalancer}';
const INGRESS = `
  ---
  kind: Ingress`;

const sleeping = (seconds) => serving(2, web(preStop(`{sleep: {seconds: ${seconds}}}`)));
const ingressOf = (name) => `${INGRESS}\n  spec: {ingressClassName: ${name}}`;

const nginxWith = (script) =>
  serving(2, web(`image: nginx:1.27, ${preStop(`{exec: {command: [sh, -c, "${script}"]}}`)}`));

testRule(noDrainDelay, {
  fires: {
    'a hook that stops nginx at once, and waits for it': {
      yaml: nginxWith('nginx -s quit; while killall -0 nginx; do sleep 1; done'),
      severity: 'advice',
      says: 'begin the preStop hook with `sleep 5`',
    },
    'a hook that sleeps only after it has stopped nginx': {
      yaml: nginxWith('kill -QUIT 1 && sleep 20'),
      severity: 'advice',
    },
    'a hook that says something before it stops nginx': {
      yaml: nginxWith('echo stopping; touch /tmp/down; nginx -s quit; sleep 20'),
      severity: 'advice',
    },
    'a hook that only prints': {
      yaml: nginxWith('printf stopping'),
      severity: 'advice',
    },
    'a hook that sleeps for a part of a minute, and stops nginx': {
      yaml: nginxWith('sleep 0.1m; nginx -s quit; sleep 30') + ingressOf('gce'),
      severity: 'warning',
      says: 'only 6 s',
    },
    'a hook that stops nginx the fast way, and then sleeps': {
      yaml: nginxWith('nginx -s stop; sleep 20'),
      severity: 'advice',
    },
    'a grace period that is only the deadline of a handler that closes at once': {
      yaml: `${serving(2, web('env: [{name: SHUTDOWN_GRACE_PERIOD, value: "20"}]'))}
  # Dockerfile
  FROM node:22-slim
  COPY server.js .
  CMD ["node", "server.js"]
  # server.js
  const server = require('node:http').createServer().listen(8080);
  process.on('SIGTERM', () => server.close());`,
      severity: 'advice',
    },
    'a hook that stops nginx sooner than a NEG lets go': {
      yaml: nginxWith('sleep 5; /usr/sbin/nginx -s quit; sleep 20') + ingressOf('gce'),
      severity: 'warning',
      says: 'only 5 s',
    },
    'a sleep that is shorter than the lag of Traefik': {
      yaml: sleeping(1) + ingressOf('traefik'),
      severity: 'warning',
      says: 'only 1 s',
    },
    'a flag with 5 s behind a NEG': {
      yaml: serving(2, web('args: [--shutdown-delay, 5s]')) + ingressOf('gce'),
      severity: 'warning',
      says: 'only 5 s',
    },
    "the runtime's default behind an ALB": {
      yaml:
        serving(2, web('env: [{name: NODE_OPTIONS, value: --import seatrial-runtime/auto}]')) +
        ingressOf('alb'),
      severity: 'warning',
      says: 'only 5 s',
    },
    "a Node handler's timer behind an ALB": {
      yaml: `${serving(2) + ingressOf('alb')}
  # Dockerfile
  FROM node:22-slim
  COPY server.js .
  CMD ["node", "server.js"]
  # server.js
  const server = require('node:http').createServer().listen(8080);
  process.on('SIGTERM', () => setTimeout(() => server.close(), 8000));`,
      severity: 'warning',
      says: 'only 8 s',
    },
    'no delay behind a NEG': {
      yaml: serving(2) + ingressOf('gce'),
      severity: 'warning',
      says: ['sleep: {seconds: 40}', 'with a NEG'],
    },
    "a sleep that is enough for kube-proxy, behind an ALB that sends to the pods' addresses": {
      yaml: sleeping(5) + ingressOf('alb'),
      severity: 'warning',
      says: ['only 5 s', 'wait 30 s, with 25 s more'],
    },
    'a short sleep in a shell, behind an NLB': {
      yaml: serving(
        2,
        web(preStop('{exec: {command: [/bin/sh, -c, "sleep 10"]}}')),
        `metadata: {annotations: {service.beta.kubernetes.io/aws-load-balancer-type: nlb-ip}}\n  ${BALANCED}`,
      ),
      severity: 'warning',
      says: 'wait 120 s',
    },
    'two replicas behind an Ingress': {
      yaml: serving(2) + INGRESS,
      kubeVersion: 30,
      severity: 'warning',
      says: ['Ingress web brings traffic', 'sleep: {seconds: 5}'],
      affects: ['Deployment/web'],
    },
    "an autoscaler's floor of two behind a route": {
      yaml: `${serving(1)}
  ---
  kind: HorizontalPodAutoscaler
  spec: {minReplicas: 2}
  ---
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  spec: {rules: [{backendRefs: [{name: web, port: 80}]}]}`,
      severity: 'warning',
    },
    'one replica behind a load balancer, before the native sleep': {
      yaml: serving(1, '', BALANCED),
      kubeVersion: 29,
      targetVersion: 30,
      severity: 'advice',
      says: 'exec: {command: [sleep, "5"]}',
    },
    'an Ingress in another namespace': {
      yaml: `${serving(2)}${INGRESS}\n  metadata: {namespace: shop}`,
      severity: 'advice',
    },
    'a hook that returns at once': {
      yaml: serving(2, web(preStop('{exec: {command: [nginx, -s, quit]}}')), BALANCED),
      severity: 'warning',
      at: 'preStop',
    },
    'a delay only on a container that serves nothing': {
      yaml: serving(2, `containers: [{name: web}, {name: logs, ${SLEEP}}]`),
      severity: 'advice',
    },
    'a delay that is switched off': {
      yaml: serving(2, web('args: [--shutdown-delay=0s]')),
      severity: 'advice',
    },
    'a bare pod, which has no rollouts': {
      yaml: 'kind: Pod\n---\nkind: Service',
      severity: 'advice',
      says: 'Replacing Pod web',
    },
    'a Node handler whose only timer is its deadline': {
      yaml: nodeService(onSigterm('server.close(); setTimeout(process.exit, 10000);')),
      severity: 'advice',
    },
  },
  passes: {
    'a sleep that outlasts the lag of Traefik': sleeping(3) + ingressOf('traefik'),
    'a long delay in milliseconds behind a NEG':
      serving(2, web('env: [{name: SEATRIAL_DELAY_MS, value: "40000"}]')) + ingressOf('gce'),
    'a delay of unknown length behind a NEG':
      serving(2, web('args: ["--shutdown-delay=$(DELAY)"]')) + ingressOf('gce'),
    "a vendor's grace period, for which it goes on serving": serving(
      2,
      web('args: [--shutdown-grace-period=10]'),
    ),
    'a hook that says something, sleeps, and stops nginx': nginxWith(
      'echo bye; sleep 9; nginx -s quit',
    ),
    'a hook that prints, and sleeps': nginxWith('printf stopping; sleep 9'),
    'a hook that sleeps a minute, and stops nginx':
      nginxWith('sleep 1m; nginx -s quit') + ingressOf('gce'),
    'a hook that ends another process, and sleeps': nginxWith('pkill -TERM agent; sleep 9'),
    'a long sleep behind a NEG': sleeping(40) + ingressOf('gce'),
    'a short sleep behind ingress-nginx': sleeping(5) + ingressOf('nginx'),
    'a Node handler that waits before closing': nodeService(
      onSigterm('setTimeout(() => server.close(), 5000);'),
    ),
    'a Node library that waits': nodeService("require('lightship').createLightship();"),
    'a sleep in a shell': serving(
      2,
      web(preStop('{exec: {command: [sh, -c, "sleep 5 && nginx -s quit"]}}')),
    ),
    'a hook that waits for something before it stops nginx': nginxWith(
      'while [ -e /busy ]; do sleep 1; done; nginx -s quit',
    ),
    'a hook that stops another process, and sleeps': nginxWith('pkill -QUIT agent; sleep 9'),
    'a hook that has nginx reopen its logs, and sleeps': nginxWith('kill -USR1 1; sleep 9'),
    'a script, which may wait': serving(2, web(preStop('{exec: {command: [/wait-shutdown]}}'))),
    'a request, which may wait': serving(2, web(preStop('{httpGet: {path: /drain, port: 8080}}'))),
    'a placeholder for the seconds': serving(2, web(preStop('{sleep: {seconds: "${DELAY}"}}'))),
    "the application's own delay": serving(
      2,
      web('env: [{name: QUARKUS_SHUTDOWN_DELAY, value: 5s}]'),
    ),
    'a native sidecar in front of a container that waits': serving(
      2,
      `containers: [{name: api, ${SLEEP}}], initContainers: [{name: proxy, restartPolicy: Always, ports: [{containerPort: 8080}]}]`,
    ),
    'a workload scaled to zero': serving(0, '', BALANCED),
    'a Service in another namespace': serving(2, '', 'metadata: {namespace: shop}'),
    'a Service for a named port that the pods lack': serving(
      2,
      '',
      'spec: {type: LoadBalancer, ports: [{port: 80, targetPort: http}]}',
    ),
  },
});
