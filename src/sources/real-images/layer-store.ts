// A layer is kept in the cache as a list of its entries, and one file that holds all of its texts.
// No name from a layer ever becomes a path on this machine.
import { createHash } from 'node:crypto';
import {
  closeSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, posix } from 'node:path';
import { append } from '../../base/collections.ts';
import { LIMITS } from '../../base/limits.ts';
import type { ShellDialect } from '../../container/shell-dialect.ts';
import { moveIntoCache, withCacheWorkFolder } from '../repositories/cache.ts';
import { folderOfLayer } from './cache-places.ts';
import type { Bytes } from './decompress.ts';
import { BadImage, pastLimit } from './failures.ts';
import { pathOf, readTar, type TarEntry, tooManyFiles } from './tar.ts';

export type LayerEntry =
  /** A folder without an owner is only implied by the paths below it. */
  | { readonly type: 'folder'; readonly owner?: number; readonly isShared?: boolean }
  | { readonly type: 'link'; readonly target: string }
  | { readonly type: 'text'; readonly offset: number; readonly length: number }
  /** This is a compiled program, a large file or a device. */
  | { readonly type: 'opaque'; readonly shell?: ShellDialect };

interface Listing {
  readonly entries: readonly (readonly [path: string, entry: LayerEntry])[];
  /** The paths that this layer deletes from those below it. */
  readonly removed: readonly string[];
  /** The folders in which nothing of the layers below shows. */
  readonly emptied: readonly string[];
  readonly textBytes: number;
}

const WHITEOUT = '.wh.';
const OPAQUE_WHITEOUT = '.wh..wh..opq';
/** This bounds the list of a layer whose paths are all as long as they can be. */
const MOST_NAME_BYTES = 128 * 2 ** 20;

/** One layer of an image, as the cache has it. */
export class StoredLayer {
  readonly entries: ReadonlyMap<string, LayerEntry>;
  readonly removed: ReadonlySet<string>;
  readonly emptied: ReadonlySet<string>;
  #names: Map<string, string[]> | undefined;

  private constructor(
    private readonly texts: string,
    listing: Listing,
  ) {
    this.entries = new Map(listing.entries);
    this.removed = new Set(listing.removed);
    this.emptied = new Set(listing.emptied);
  }

  /** Returns undefined unless the cache has the whole layer. */
  static open(id: string): StoredLayer | undefined {
    const texts = join(folderOfLayer(id), 'texts');
    try {
      const listing: Listing = JSON.parse(readFileSync(join(folderOfLayer(id), 'listing'), 'utf8'));
      return statSync(texts).size === listing.textBytes
        ? new StoredLayer(texts, listing)
        : undefined;
    } catch {
      return undefined;
    }
  }

  namesIn(folder: string): readonly string[] {
    if (!this.#names) {
      this.#names = new Map();
      for (const path of this.entries.keys())
        append(this.#names, posix.dirname(path), posix.basename(path));
    }
    return this.#names.get(folder) ?? [];
  }

  /** Returns undefined if the cache has been cleared in the meantime. */
  read({ offset, length }: { offset: number; length: number }): string | undefined {
    let file: number | undefined;
    try {
      file = openSync(this.texts, 'r');
      const content = Buffer.alloc(length);
      return readSync(file, content, 0, length, offset) === length ? content.toString() : undefined;
    } catch {
      return undefined;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}

/**
 * Puts a layer into the cache, if its content has the digest `id`.
 * @throws ImageFailure
 * @throws InputError If the cache cannot be written.
 */
export function storeLayer(id: string, source: Bytes): Promise<void> {
  return withCacheWorkFolder(async (scratch) => {
    const folder = join(scratch, 'layer');
    mkdirSync(folder);
    const texts = openSync(join(folder, 'texts'), 'w');
    const lister = new Lister((content) => writeFileSync(texts, content));
    const hash = createHash('sha256');
    try {
      await readTar(
        source,
        (entry) => lister.add(entry),
        (chunk) => hash.update(chunk),
      );
    } finally {
      closeSync(texts);
    }
    if (`sha256:${hash.digest('hex')}` !== id)
      throw new BadImage('a layer does not match its digest');
    writeFileSync(join(folder, 'listing'), JSON.stringify(lister.listing()));
    if (StoredLayer.open(id)) return;
    rmSync(folderOfLayer(id), { recursive: true, force: true });
    moveIntoCache(folder, folderOfLayer(id));
  });
}

class Lister {
  readonly #entries = new Map<string, LayerEntry>();
  readonly #removed: string[] = [];
  readonly #emptied: string[] = [];
  #textBytes = 0;
  #nameBytes = 0;

  constructor(private readonly keep: (text: Buffer) => void) {}

  listing(): Listing {
    return {
      entries: [...this.#entries],
      removed: this.#removed,
      emptied: this.#emptied,
      textBytes: this.#textBytes,
    };
  }

  add(entry: TarEntry): void {
    const { path, header } = entry;
    if (path === '/') return;
    const [folder, name] = [posix.dirname(path), posix.basename(path)];
    this.#count(path.length + (header.linkname?.length ?? 0));
    let parent = folder;
    for (; parent !== '/' && !this.#entries.has(parent); parent = posix.dirname(parent)) {
      this.#count(parent.length);
      this.#entries.set(parent, { type: 'folder' });
    }
    // Writing through a link is how an archive reaches outside the folder that it is unpacked in.
    if (parent !== '/' && this.#entries.get(parent)?.type !== 'folder')
      throw new BadImage('a layer writes through a link or a file of its own');
    if (name === OPAQUE_WHITEOUT) this.#emptied.push(folder);
    else if (name.startsWith(WHITEOUT))
      this.#removed.push(posix.join(folder, name.slice(WHITEOUT.length)));
    else this.#entries.set(path, this.#entryOf(entry));
  }

  #count(bytes: number): void {
    if (this.#entries.size > LIMITS.imageFiles) throw tooManyFiles();
    if ((this.#nameBytes += bytes) > MOST_NAME_BYTES)
      throw pastLimit('the names of its files take', MOST_NAME_BYTES);
  }

  #entryOf({ header, content }: TarEntry): LayerEntry {
    const { type, linkname, uid = 0, mode = 0 } = header;
    if (type === 'directory') return { type: 'folder', owner: uid, isShared: (mode & 0o022) !== 0 };
    if (type === 'symlink') return { type: 'link', target: linkname ?? '' };
    if (type === 'link') {
      const original = this.#entries.get(pathOf(linkname ?? ''));
      return original && original.type !== 'folder' ? original : { type: 'opaque' };
    }
    if (type !== 'file' || !content) return { type: 'opaque' };
    if (content.includes(0)) {
      const shell = shellIn(content);
      return { type: 'opaque', ...(shell && { shell }) };
    }
    const offset = this.#textBytes;
    if ((this.#textBytes += content.length) > LIMITS.imageBytes)
      throw pastLimit('the text files of a layer take', LIMITS.imageBytes);
    this.keep(content);
    return { type: 'text', offset, length: content.length };
  }
}

/** Tells a shell that was copied or hard-linked by its banner. dash has none. */
function shellIn(program: Buffer): ShellDialect | undefined {
  if (program.includes('BusyBox v')) return 'ash';
  return program.includes('GNU bash, version') ? 'bash' : undefined;
}
