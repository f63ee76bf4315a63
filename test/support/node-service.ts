interface Surroundings {
  /** The Dockerfile's last lines. */
  start?: string;
  /** Fields of the pod and of its container, in flow style. */
  pod?: string;
  container?: string;
  kind?: string;
}

export const UNDER_TINI = { start: 'ENTRYPOINT ["tini", "--"]\nCMD ["node", "server.js"]' };
export const BEHIND_DASH = { start: 'CMD node server.js' };

/** A rule's case: a served workload whose server.js listens, and then has this source. */
export function nodeService(source: string, surroundings: Surroundings = {}) {
  const { start = 'CMD ["node", "server.js"]', kind = 'Deployment' } = surroundings;
  const { pod = '', container = '' } = surroundings;
  return [
    `kind: ${kind}`,
    `spec: {template: {spec: {containers: [{name: web, ${container}}], ${pod}}}}`,
    '---',
    'kind: Service',
    '# Dockerfile',
    'FROM node:22-slim',
    'WORKDIR /app',
    'COPY . .',
    start,
    '# server.js',
    "const server = require('node:http').createServer().listen(8080);",
    source,
  ].join('\n');
}

export const onSigterm = (body: string) => `process.on('SIGTERM', async () => { ${body} });`;
