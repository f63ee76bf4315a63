import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { fieldOf } from '../../base/field.ts';
import { CommandError } from '../../base/program.ts';
import { withTemporaryFolder } from '../../base/temporary-folder.ts';
import { sizeOf } from '../../kube/workloads/workload-status.ts';
import { redactHelmError } from '../../sources/helm/complaint.ts';
import type { Cluster } from '../cluster.ts';
import { helmArguments } from '../commands.ts';
import type { ActionOf, HelmRelease } from '../step.ts';
import type { Adjustment } from './post-render.ts';

const PLUGIN = 'seatrial-migrate';
/** The path is resolved from `dist`, since this module is also bundled into the command. */
const POST_RENDERER = fileURLToPath(
  import.meta.url.replace(/(.*\/dist\/).*/, '$1migrate/run/post-render-bin.js'),
);
/** How long to wait for a helm process that has outlived the run which started it. */
const PENDING_SECONDS = 20;

/** Installs with the user's own values, so that their next upgrade needs nothing of ours. */
export async function deployRelease(
  { release, without, sized }: ActionOf<'helm-deploy'>,
  cluster: Cluster,
): Promise<void> {
  const { status, revision } = (await settledRelease(release.name, cluster)) ?? {};
  // helm refuses to upgrade a release that a killed helm left half done.
  if (status !== undefined && status !== 'deployed' && status !== 'failed') {
    await cluster.helm(
      revision === 1 || status.startsWith('uninstall')
        ? ['uninstall', release.name]
        : ['rollback', release.name],
    );
  }
  const sizes = await Promise.all(
    sized.map(async (ref) => {
      const live = await cluster.get(ref);
      return live ? [{ ref, replicas: sizeOf(live) }] : [];
    }),
  );
  const adjustment: Adjustment = { without, sizes: sizes.flat() };
  const command = [POST_RENDERER, JSON.stringify(adjustment)];
  const upgrade = (flags: readonly string[], env?: Record<string, string>) =>
    cluster
      .helm(['upgrade', '--install', ...flags, ...helmArguments(release)], env)
      .catch((error: unknown) => {
        throw withoutValues(error, release, cluster.address.cwd);
      });

  if ((await cluster.helm(['version', '--short'])).startsWith('v3.')) {
    await upgrade([
      `--post-renderer=${process.execPath}`,
      ...command.map((each) => `--post-renderer-args=${each}`),
    ]);
    return;
  }
  // Helm 4 takes a post-renderer only as a plugin.
  await withTemporaryFolder(async (plugins) => {
    const runtimeConfig = { platformCommand: [{ command: process.execPath, args: command }] };
    const plugin = {
      apiVersion: 'v1',
      type: 'postrenderer/v1',
      name: PLUGIN,
      version: '1.0.0',
      runtime: 'subprocess',
      runtimeConfig,
    };
    mkdirSync(join(plugins, PLUGIN));
    writeFileSync(join(plugins, PLUGIN, 'plugin.yaml'), JSON.stringify(plugin));
    await upgrade([`--post-renderer=${PLUGIN}`], { HELM_PLUGINS: plugins });
  });
}

export async function uninstallRelease(
  { name, keepsHistory }: ActionOf<'helm-uninstall'>,
  cluster: Cluster,
): Promise<void> {
  const { status } = (await settledRelease(name, cluster)) ?? {};
  if (status === undefined || (status === 'uninstalled' && keepsHistory)) return;
  await cluster.helm(['uninstall', name, ...(keepsHistory ? ['--keep-history'] : [])]);
}

export async function restoreRelease(
  { name, revision }: ActionOf<'helm-restore'>,
  cluster: Cluster,
): Promise<void> {
  if ((await settledRelease(name, cluster))?.status !== 'deployed')
    await cluster.helm(['rollback', name, String(revision), '--no-hooks']);
}

export interface ReleaseStatus {
  readonly status: string;
  readonly revision: number;
}

/** Returns `undefined` if there is no such release. */
export async function statusOfRelease(
  name: string,
  cluster: Cluster,
): Promise<ReleaseStatus | undefined> {
  try {
    const latest = fieldOf(
      JSON.parse(await cluster.helm(['history', name, '--max=1', '--output=json'])),
    ).get(0);
    return {
      status: latest.get('status').text() ?? '',
      revision: latest.get('revision').count() ?? 0,
    };
  } catch (error) {
    if (error instanceof CommandError && error.stderr.includes('release: not found'))
      return undefined;
    throw error;
  }
}

async function settledRelease(name: string, cluster: Cluster): Promise<ReleaseStatus | undefined> {
  for (let waited = 0; ; waited++) {
    const release = await statusOfRelease(name, cluster);
    if (!/^pending|^uninstalling/.test(release?.status ?? '') || waited >= PENDING_SECONDS)
      return release;
    await sleep(1000);
  }
}

/** helm quotes values in its errors, and so does the API server, whose errors helm passes on. */
function withoutValues(error: unknown, { chart, values, set }: HelmRelease, cwd: string): unknown {
  if (!(error instanceof CommandError)) return error;
  const input = {
    folder: resolve(cwd, chart),
    name: chart,
    values: values.map((path) => resolve(cwd, path)),
    set,
  };
  return new CommandError('helm', redactHelmError(error.stderr, input));
}
