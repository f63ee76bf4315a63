// A cluster whose pods really run: images from folders, Deployments, and traffic through kube-proxy.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { startCluster } from './cluster.ts';
import { type Load, type Outcomes, sendTraffic } from './kubelet-traffic.ts';
import { makeNodeRoot } from './node-root.ts';

const CLUSTER_SCRIPT = fileURLToPath(new URL('../../scripts/cluster', import.meta.url));
const PATIENTLY = { timeout: 90_000, interval: 250 };

/** Where every container here listens. Its Service has the same port. */
export const PORT = 8080;

export type Kubelet = Awaited<ReturnType<typeof startKubelet>>;

/** Call `down` after. */
export async function startKubelet() {
  const cluster = await startCluster({ kubelet: true });
  const { exec, kubectl, succeed } = cluster;

  const apply = (...items: object[]) =>
    kubectl(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

  async function podsOf(app: string): Promise<any[]> {
    return JSON.parse(await kubectl(['get', 'pods', '-l', `app=${app}`, '-o', 'json'])).items;
  }

  /** Waits until the new pods are ready and the old ones, which `rollout status` ignores, are gone. */
  async function untilRolledOut(app: string): Promise<void> {
    try {
      await kubectl(['rollout', 'status', `deployment/${app}`, '--timeout=90s']);
    } catch (error) {
      throw new Error(await kubectl(['describe', 'pods', '-l', `app=${app}`]), { cause: error });
    }
    await vi.waitUntil(
      async () => (await podsOf(app)).every(({ metadata }) => !metadata.deletionTimestamp),
      PATIENTLY,
    );
  }

  /** Waits until kube-proxy leads to one of its pods, and gives its address. */
  async function untilReachable(service: string): Promise<string> {
    const ip = await kubectl(['get', 'service', service, '-o', 'jsonpath={.spec.clusterIP}']);
    const connect = ['busybox', 'nc', '-w', '1', ip, String(PORT), '-e', 'true'];
    await vi.waitUntil(async () => (await exec(connect)).code === 0, PATIENTLY);
    return `http://${ip}:${PORT}`;
  }

  return {
    ...cluster,
    apply,
    podsOf,
    untilRolledOut,
    untilReachable,

    loadNodeImage: (image: string, folders: Readonly<Record<string, string>>) =>
      inNewFolder(async (root) => {
        await makeNodeRoot(root, folders);
        await succeed([CLUSTER_SCRIPT, '--load', image, root]);
      }),

    /** Runs a container as a Deployment with a Service, and gives the Service's address once it answers. */
    async deploy(app: string, container: object, { replicas = 2, pod = {} } = {}) {
      const [metadata, labels] = [{ name: app }, { app }];
      const containers = [{ name: app, imagePullPolicy: 'Never', ...container }];
      const spec = {
        replicas,
        selector: { matchLabels: labels },
        strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
        template: { metadata: { labels }, spec: { containers, ...pod } },
      };
      await apply(
        { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec },
        {
          apiVersion: 'v1',
          kind: 'Service',
          metadata,
          spec: { selector: labels, ports: [{ port: PORT }] },
        },
      );
      await untilRolledOut(app);
      return untilReachable(app);
    },

    /** Replaces every pod. */
    async rollOut(app: string): Promise<void> {
      await kubectl(['rollout', 'restart', `deployment/${app}`]);
      await untilRolledOut(app);
    },

    async restartsOf(app: string): Promise<number> {
      const containers = (await podsOf(app)).flatMap(({ status }) => status.containerStatuses);
      return containers.reduce((total, { restartCount }) => total + restartCount, 0);
    },

    /** Sends traffic from inside the cluster's network, from before `act` begins until it has ended. */
    underTraffic: (load: Load, act: (countEnded: () => number) => Promise<unknown>) =>
      inNewFolder(async (folder): Promise<Outcomes> => {
        const source = `(${sendTraffic})(...${JSON.stringify([load, folder])})`;
        const printed = succeed([process.execPath, '-e', source]);
        try {
          const isFlowing = () => existsSync(join(folder, 'flowing'));
          await Promise.race([printed, vi.waitUntil(isFlowing, PATIENTLY)]);
          await Promise.race([
            printed,
            act(() => Number(readFileSync(join(folder, 'flowing'), 'utf8'))),
          ]);
        } finally {
          writeFileSync(join(folder, 'stop'), '');
          await printed;
        }
        return JSON.parse(await printed);
      }),
  };
}

async function inNewFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'seatrial-'));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
