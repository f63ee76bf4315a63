import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const ROOTFS = fileURLToPath(new URL('../../scripts/rootfs', import.meta.url));

/** Makes an image's root: busybox, this machine's Node, and a copy of each folder at the path that is its key. */
export async function makeNodeRoot(root: string, folders: Readonly<Record<string, string>> = {}) {
  await promisify(execFile)(ROOTFS, [root, process.execPath]);
  for (const [path, folder] of Object.entries(folders))
    cpSync(folder, join(root, path), { recursive: true });
}
