import { join, relative, sep } from 'node:path';
import { concatenated, groupBy } from '../../base/collections.ts';
import { makesPods } from '../../kube/kinds/registry.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { type Rivalry, rivalsAmong } from './rivals.ts';

export interface ManifestFile {
  readonly path: string;
  readonly objects: readonly KubeObject[];
}

/**
 * A folder or file that has a rival beside it, such as `prod` beside `dev`. Set-ups form a tree, whose
 * root holds the files without rivals. No file of a set-up conflicts with a file of one above it.
 */
export interface SetUp {
  readonly path: string;
  readonly isFile: boolean;
  /** Whether its rivalry is over a workload, which shows that it is a deployment of its own. */
  readonly hasRivalWorkload: boolean;
  /** The set-ups that it lies in, innermost first. */
  readonly above: readonly SetUp[];
  /** Its files, without those of the set-ups within it. */
  readonly files: ManifestFile[];
}

/** Puts each file in exactly one set-up. The root comes first, and each set-up before those in it. */
export function setUpsOf(
  root: string,
  files: readonly ManifestFile[],
  areRivals: Rivalry,
): SetUp[] {
  const top: SetUp = { path: root, isFile: false, hasRivalWorkload: false, above: [], files: [] };
  const setUps = [top];

  function within(outer: SetUp, path: string, isFile: boolean, contested?: KubeObject[]): SetUp {
    if (!contested) return outer;
    const hasRivalWorkload = contested.some(makesPods);
    const setUp = { path, isFile, hasRivalWorkload, above: [outer, ...outer.above], files: [] };
    setUps.push(setUp);
    return setUp;
  }

  function placeFiles(members: readonly ManifestFile[], outer: SetUp): void {
    const rivals = rivalsAmong(members, areRivals);
    for (const file of members) within(outer, file.path, true, rivals.get(file)).files.push(file);
  }

  function placeFolder(folder: string, members: readonly ManifestFile[], outer: SetUp): void {
    const parts = [...groupBy(members, ({ path }) => subfolderOf(folder, path))].map(
      ([name, own]) => ({ name, own, objects: concatenated(own.map(({ objects }) => objects)) }),
    );
    // A workload that two folders hold runs in two places, even while staging is the same as prod.
    const rivals = rivalsAmong(parts, (a, b) => makesPods(a) || areRivals(a, b));
    for (const part of parts) {
      const path = join(folder, part.name);
      const setUp = within(outer, path, false, rivals.get(part));
      if (part.name === '') placeFiles(part.own, setUp);
      else placeFolder(path, part.own, setUp);
    }
  }

  placeFolder(root, files, top);
  return setUps;
}

/** Returns the first folder on the way to a file, or '' if the file lies in `folder` itself. */
function subfolderOf(folder: string, path: string): string {
  const [first = '', second] = relative(folder, path).split(sep);
  return second === undefined ? '' : first;
}
