import { basename, dirname } from 'node:path';

export const STATE_EXTENSION = /\.ya?ml(\.gotmpl)?$/;
export const DEFAULT_ENVIRONMENT = 'default';
const STATE_FOLDER = 'helmfile.d';

export function hasUsualName(path: string): boolean {
  return (
    path.includes('helmfile') &&
    (/^helmfile([.-].+)?\.ya?ml(\.gotmpl)?$/.test(basename(path)) || isInStateFolder(path))
  );
}

function isInStateFolder(path: string): boolean {
  return basename(dirname(path)) === STATE_FOLDER;
}

/** Returns what one run of helmfile reads: a state file, or the folder whose files are applied together. */
export function applicationOf(path: string): string {
  return isInStateFolder(path) ? dirname(path) : path;
}

/** Names the environment of a state that declares none after its file, or else after its folder. */
export function environmentNamedAfter(path: string, top: string): string {
  const own = basename(applicationOf(path))
    .replace(STATE_EXTENSION, '')
    .replace(/^helmfile(\.d$|[.-]|$)|[.-]helmfile$/, '');
  const folder = dirname(applicationOf(path));
  return own || (folder === top ? DEFAULT_ENVIRONMENT : basename(folder));
}

/** Tells a release from the others of its cluster. */
export const idOf = (namespace: string, name: string) => `${namespace}/${name}`;
