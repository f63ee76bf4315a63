import { drill } from '../../src/index.ts';

const READY = { tcpSocket: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 30 };
export const SERVING = { ports: [{ containerPort: 8080 }], readinessProbe: READY };

/** Returns a manifest with a Deployment of one container, and any other objects. */
export function manifestWith(container, { replicas = 1, grace = 60, others = [] } = {}) {
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: {
      replicas,
      selector: { matchLabels: { app: 'web' } },
      template: {
        metadata: { labels: { app: 'web' } },
        spec: {
          terminationGracePeriodSeconds: grace,
          containers: [{ name: 'web', image: 'web', ...container }],
        },
      },
    },
  };
  return [deployment, ...others].map((object) => JSON.stringify(object)).join('\n---\n');
}

export const nodeRunning = (script) => [process.execPath, '-e', script];

/** Drills a deploy with few clients, which leaves the machine to the other tests. */
export async function drillCommand(command, manifest, options = {}) {
  const result = await drill({
    drill: 'deploy',
    command,
    env: { PATH: process.env['PATH'], NODE_PATH: `${process.cwd()}/node_modules` },
    concurrency: 6,
    rate: 30,
    ...(manifest && { manifest: '-', stdin: manifest }),
    ...options,
  });
  return {
    ...result,
    rules: result.diagnoses.map(({ rule }) => rule),
    said: result.diagnoses.map(({ message }) => message).join(' '),
    noted: result.notes.join(' '),
  };
}

export function sleeping(seconds) {
  return { lifecycle: { preStop: { sleep: { seconds } } } };
}

export function service(port = {}) {
  const spec = { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 8080, ...port }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec };
}

export function ingress(ingressClassName, annotations = {}) {
  const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name: 'web', annotations },
    spec: { ingressClassName, defaultBackend },
  };
}
