// Podman with storage and settings of its own, inside a test cluster's network and mounts.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Cluster } from './cluster.ts';

const ROOTFS = fileURLToPath(new URL('../../scripts/rootfs', import.meta.url));

export type Podman = ReturnType<typeof podmanIn>;

/** Call `remove` after the cluster is down, which takes Podman's mounts with it. */
export function podmanIn(cluster: Pick<Cluster, 'exec'>) {
  const home = mkdtempSync(join(tmpdir(), 'seatrial-podman-'));
  const settings = {
    CONTAINERS_CONF: `
      [containers]
      cgroups = "disabled"
      default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
      [engine]
      runtime = "crun"
      cgroup_manager = "cgroupfs"
      events_logger = "none"
      lock_type = "file"
      [network]
      network_config_dir = "${home}/networks"`,
    CONTAINERS_STORAGE_CONF: `
      [storage]
      driver = "overlay"
      graphroot = "${home}/storage"
      runroot = "/run/containers"`,
  };
  const variables = Object.entries(settings).map(([name, text]) => {
    writeFileSync(join(home, name), text);
    return `${name}=${join(home, name)}`;
  });
  const exec = (command: string[]) => cluster.exec(['env', ...variables, ...command]);

  async function succeed(command: string[]): Promise<string> {
    const { code, stdout, stderr } = await exec(command);
    if (code !== 0) throw new Error(`${command.join(' ')} failed:\n${stderr}`);
    return stdout;
  }

  return {
    exec,
    containers: () => succeed(['podman', 'ps', '--all', '--quiet']),

    /** Makes an image of busybox, this machine's Node, and a copy of each folder at the path that is its key. */
    async importNodeImage(image: string, folders: Readonly<Record<string, string>>) {
      const [root, archive] = [join(home, 'root'), join(home, 'root.tar')];
      await promisify(execFile)(ROOTFS, [root, process.execPath]);
      for (const [path, folder] of Object.entries(folders))
        cpSync(folder, join(root, path), { recursive: true });
      await succeed(['tar', '-C', root, '-cf', archive, '.']);
      await succeed(['podman', 'import', '--change=ENV PATH=/usr/local/bin:/bin', archive, image]);
    },

    remove: () => rmSync(home, { recursive: true, force: true }),
  };
}
