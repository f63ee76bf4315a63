import { posix } from 'node:path';
import { resolvePath, type Trace } from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import { pathsOfLaunch } from '../../container/shell/paths.ts';
import { originsOf } from '../origins.ts';

/** A program that Cargo has built. The trace leads to the folder of its package or workspace. */
export interface Binary extends Trace {
  readonly name: string;
}

const IN_TARGET = /^(.*)\/target\/([^/]+\/)?(release|debug)\/[^/]+$/;

/** Follows the program of a launch back to `cargo build` or `cargo install --path`. */
export function binaryOf(launch: Launch, image: Image): Binary | undefined {
  if (!image.repository) return undefined;
  const origins = pathsOfLaunch(launch).flatMap((path) => originsOf(launch.files, path, image));
  for (const { files, path } of origins) {
    const name = posix.basename(path);
    const folder = IN_TARGET.exec(path)?.[1];
    if (folder !== undefined && files.read(`${folder}/Cargo.toml`))
      return { files, path: folder || '/', name };
    if (!path.endsWith(`cargo/bin/${name}`)) continue;
    const install = files.commands.findLast(
      (each) => programOf(each) === 'cargo' && optionValues(each.argv, '--path').length > 0,
    );
    const [from] = optionValues(install?.argv ?? [], '--path');
    if (install && from)
      return { files: install.files, path: resolvePath(install.folder, from.value), name };
  }
  return undefined;
}
