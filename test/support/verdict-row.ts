import { manifests } from './manifests.ts';
import { checked, project } from './project.ts';

const SIGNS = {
  fails: '✗',
  'at-risk': '!',
  'not-applicable': '·',
  down: '▽',
  unseen: '?',
  clear: '✓',
};
export const READY = 'readinessProbe: { httpGet: { path: /ready, port: 80 } }';
export const SLEEP = 'lifecycle: { preStop: { sleep: { seconds: 5 } } }';
export const HANDLES_SIGTERM = {
  Dockerfile: 'FROM node:22\nCOPY . .\nCMD ["node", "main.js"]\n',
  'main.js':
    "const server = require('node:http').createServer().listen(80);\nprocess.on('SIGTERM', () => server.close());\n",
};

/** A Deployment with a Service, on which no rule finds more than advice. */
export function serving({
  spec = 'replicas: 2',
  metadata = '',
  pod = '',
  container = `${READY}, ${SLEEP}`,
} = {}) {
  return manifests(`
    kind: Deployment
    spec: { ${spec}, template: { metadata: { ${metadata} }, spec: { containers: [{ name: web, image: example.com/web, ${container} }], ${pod} } } }
    ---
        kind: Service
    ---
    { kind: PodDisruptionBudget, spec: { maxUnavailable: 1 } }`);
}

/** Returns the signs of the first workload, in the order deploy, drain, restart, upgrade, peak. */
export async function rowOf(yaml: string, files = {}, flags = []) {
  const { result } = await checked(project({ 'web.yaml': yaml, ...files }), flags);
  const [{ verdicts, notes }] = result.workloads;
  return {
    signs: Object.values(verdicts)
      .map((each) => SIGNS[each])
      .join(''),
    notes: JSON.stringify(notes),
    result,
  };
}
