// Small servers, each faulty or sound, that run the same in an image, on a kubelet and as a command.
import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PORT } from './kubelet.ts';

const SERVERS = resolve(process.env.SEATRIAL_TOOLS ?? '.tools', 'node-servers/node_modules');

/** Copies grpc-js and ws, with what they need, into a folder for NODE_PATH. */
export function copyLibraries(to: string): void {
  const names = new Set(['@grpc/grpc-js']);
  for (const name of names) {
    cpSync(join(SERVERS, name), join(to, name), { recursive: true });
    const { dependencies = {} } = JSON.parse(readFileSync(join(to, name, 'package.json'), 'utf8'));
    for (const needed of Object.keys(dependencies)) names.add(needed);
  }
  cpSync('node_modules/ws', join(to, 'ws'), { recursive: true, dereference: true });
}

const HTTP = `
  const server = require('node:http')
    .createServer((request, response) => setTimeout(() => response.end('ok'), 300))
    .listen(process.env.PORT);`;

const grpcServer = (health = 1) => `
  const grpc = require('@grpc/grpc-js');
  const same = (bytes) => bytes;
  const server = new grpc.Server();
  const answer = (_, reply) => setTimeout(() => reply(null, Buffer.of(8, ${health})), 300);
  server.register('/grpc.health.v1.Health/Check', answer, same, same, 'unary');
  server.bindAsync('0.0.0.0:' + process.env.PORT, grpc.ServerCredentials.createInsecure(), () => {});`;

const WS = `${HTTP} const sockets = new (require('ws').WebSocketServer)({ server });`;

const onStop = (server: string, handler: string) =>
  `${server} process.on('SIGTERM', () => { ${handler} });`;

/** Retires each connection, and listens until no new one can come. */
const RETIRE = `
  server.prependListener('request', (request, response) => response.setHeader('Connection', 'close'));`;

export const SOURCES = {
  abrupt: onStop(HTTP, 'process.exit();'),
  careful: onStop(HTTP, `${RETIRE} setTimeout(() => server.close(), 8000);`),
  /** It loses nothing, and then lingers until this long after the signal. */
  exitsAfter: (seconds: number) =>
    onStop(HTTP, `${RETIRE} setTimeout(() => process.exit(), ${seconds * 1000});`),
  grpcAbrupt: onStop(grpcServer(), 'process.exit();'),
  grpcCareful: onStop(grpcServer(), 'server.tryShutdown(() => process.exit());'),
  grpcNotServing: onStop(grpcServer(2), 'process.exit();'),
  wsAbrupt: onStop(WS, 'process.exit();'),
  /** An HTTP server does not close while a WebSocket is open. */
  wsHung: onStop(WS, 'server.close(() => process.exit());'),
  wsCareful: onStop(
    WS,
    'server.close(() => process.exit()); for (const each of sockets.clients) each.close(1001);',
  ),
};

export interface Service {
  readonly name: string;
  readonly source: string;
  /** It shows in the manifest alone: as a gRPC probe, or as the name of a port. */
  readonly protocol?: 'grpc' | 'websocket';
  readonly sleepSeconds?: number;
  readonly graceSeconds?: number;
  readonly isBehindTraefik?: boolean;
  /** Whether the old pod is deleted before the new one is ready. */
  readonly hasGap?: boolean;
}

export function objectsOf(service: Service, image: string): object[] {
  const { name, source, protocol, sleepSeconds, graceSeconds, isBehindTraefik, hasGap } = service;
  const [metadata, labels] = [{ name }, { app: name }];
  const container = {
    name,
    image,
    imagePullPolicy: 'Never',
    command: ['node', '-e', source],
    env: [{ name: 'PORT', value: String(PORT) }],
    ports: [{ containerPort: PORT, name: protocol === 'websocket' ? 'ws' : 'main' }],
    readinessProbe: {
      [protocol === 'grpc' ? 'grpc' : 'httpGet']: { port: PORT },
      initialDelaySeconds: hasGap ? 4 : 0,
      periodSeconds: 1,
      timeoutSeconds: 10,
    },
    ...(sleepSeconds && { lifecycle: { preStop: { sleep: { seconds: sleepSeconds } } } }),
  };
  const spec = {
    replicas: 1,
    selector: { matchLabels: labels },
    strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: hasGap ? 1 : 0 } },
    template: {
      metadata: { labels },
      spec: { containers: [container], terminationGracePeriodSeconds: graceSeconds },
    },
  };
  const backend = { service: { name, port: { number: PORT } } };
  const ingress = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name, annotations: { 'kubernetes.io/ingress.class': 'traefik' } },
    spec: { rules: [{ http: { paths: [{ path: `/${name}/`, pathType: 'Prefix', backend }] } }] },
  };
  return [
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ port: PORT }] },
    },
    ...(isBehindTraefik ? [ingress] : []),
  ];
}
