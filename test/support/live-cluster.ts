import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';
import type { Cluster } from './cluster.ts';

export const PATIENTLY = { timeout: 60_000, interval: 100 };

export type Api = Awaited<ReturnType<typeof openApi>>;

/** The cluster's API through a socket file, which is much faster than a kubectl for each request. */
export async function openApi(cluster: Cluster, socketPath: string) {
  // It ends with the cluster.
  void cluster.exec(['kubectl', 'proxy', `--unix-socket=${socketPath}`]);
  await vi.waitUntil(() => existsSync(socketPath), PATIENTLY);

  async function send(method: string, path: string, body?: object): Promise<any> {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const sent = request({ socketPath, method, path, headers: { 'content-type': type } });
    const [reply] = await once(sent.end(body && JSON.stringify(body)), 'response');
    const answer = await text(reply);
    if (reply.statusCode >= 300) throw new Error(`${method} ${path} failed: ${answer}`);
    return JSON.parse(answer);
  }
  const list = async (path: string): Promise<any[]> => (await send('GET', path)).items;
  return { socketPath, send, list };
}

export async function addNode(api: Api, name: string) {
  const room = { cpu: '4', memory: '8Gi', pods: '110' };
  await api.send('POST', '/api/v1/nodes', {
    metadata: { name, labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux' } },
    status: { capacity: room, allocatable: room, conditions: [{ type: 'Ready', status: 'True' }] },
  });
  // Admission taints each new node as not ready, and the controller takes seconds to disagree.
  await api.send('PATCH', `/api/v1/nodes/${name}`, { spec: { taints: null } });
}

/** Does once what the kubelets would: starts pods, finishes those of Jobs, and removes those that are stopping. */
export async function actAsKubelets(api: Api) {
  for (const { metadata, spec, status } of await api.list('/api/v1/pods')) {
    const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
    if (metadata.deletionTimestamp) await api.send('DELETE', `${path}?gracePeriodSeconds=0`);
    else if (spec.nodeName && status.phase === 'Pending') {
      const ready = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
      const next = spec.restartPolicy === 'Never' ? { phase: 'Succeeded' } : ready;
      await api.send('PATCH', `${path}/status`, { status: next });
    }
  }
}

/** Serves the API on loopback below a path, as Rancher does, and notes each request. */
export async function recordingProxy({ socketPath }: Api, prefix: string) {
  const requests: string[] = [];
  const server = createServer(({ method, url = '' }, response) => {
    requests.push(`${method} ${url}`);
    if (!url.startsWith(prefix)) return void response.writeHead(404).end();
    request({ socketPath, method, path: url.slice(prefix.length) }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    ).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  return { requests, url: `http://127.0.0.1:${port}${prefix}`, close: () => void server.close() };
}
