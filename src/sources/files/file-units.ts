import { dirname, join, relative, sep } from 'node:path';
import { concatenated, groupBy } from '../../base/collections.ts';
import type { Unit } from '../../inventory/unit.ts';
import { identityOf, type KubeObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';

export interface ManifestFile {
  readonly path: string;
  readonly objects: readonly KubeObject[];
}

/** A file, or a stretch of one, in which no object appears twice. */
interface Piece extends ManifestFile {
  readonly identities: ReadonlySet<string>;
}

/**
 * Groups plain files into what gets applied together. They are one unit until an object appears
 * twice, which shows that they are alternatives: then they split by folder, and then by file.
 */
export function unitsOfFiles(
  root: string,
  files: readonly ManifestFile[],
  context: LoadContext,
): Unit[] {
  const unitOf = (path: string, pieces: readonly Piece[]): Unit => ({
    name: context.nameOf(path),
    objects: concatenated(pieces.map(({ objects }) => objects)),
  });

  function split(folder: string, pieces: readonly Piece[]): Unit[] {
    if (pieces.length === 1 || compatiblePieces(pieces).length === pieces.length)
      return [unitOf(folder, pieces)];
    const bySubfolder = groupBy(pieces, ({ path }) =>
      path === folder ? '' : (relative(folder, dirname(path)).split(sep)[0] ?? ''),
    );
    return [...bySubfolder].flatMap(([subfolder, group]) => {
      if (subfolder !== '') return split(join(folder, subfolder), group);
      const variants = variantsOf(group);
      if (variants.length === 1) return [unitOf(folder, group)];
      return variants.map(({ own, members }) => ({
        ...unitOf(own.path, members),
        isGuessed: members.length > 1,
      }));
    });
  }

  const pieces = files.flatMap(piecesOf);
  return pieces.length === 0 ? [] : split(root, pieces);
}

function piecesOf({ path, objects }: ManifestFile): Piece[] {
  const pieces: { path: string; objects: KubeObject[]; identities: Set<string> }[] = [];
  for (const object of objects) {
    // Every app of a namespace may declare it, and still be applied beside the others.
    const identity = object.kind === 'Namespace' ? undefined : identityOf(object);
    let piece = pieces.at(-1);
    if (!piece || (identity !== undefined && piece.identities.has(identity))) {
      pieces.push((piece = { path, objects: [], identities: new Set() }));
    }
    piece.objects.push(object);
    if (identity !== undefined) piece.identities.add(identity);
  }
  return pieces;
}

/** Keeps each piece in turn, unless it repeats an object of one that was already kept. */
function compatiblePieces(pieces: readonly Piece[]): Piece[] {
  const taken = new Set<string>();
  return pieces.filter(({ identities }) => {
    for (const identity of identities) if (taken.has(identity)) return false;
    for (const identity of identities) taken.add(identity);
    return true;
  });
}

/** Returns enough combinations to cover every piece, each with all the pieces that fit with it. */
function variantsOf(pieces: readonly Piece[]): { own: Piece; members: Piece[] }[] {
  const combinations: Piece[][] = [];
  let uncovered = pieces;
  while (uncovered.length > 0) {
    const members = new Set(compatiblePieces([...new Set([...uncovered, ...pieces])]));
    combinations.push(pieces.filter((piece) => members.has(piece)));
    uncovered = uncovered.filter((piece) => !members.has(piece));
  }
  const appearances = groupBy(combinations.flat(), (piece) => piece);
  return combinations.flatMap((members) => {
    const own = members.find((piece) => appearances.get(piece)?.length === 1) ?? members[0];
    return own ? [{ own, members }] : [];
  });
}
