import { posix } from 'node:path';
import { compareText, concatenated, getOrCreate, remembered, unique } from '../base/collections.ts';
import { matchesShellPattern } from '../base/wildcard.ts';
import type { Environment } from './environment.ts';
import type { Text, Word } from './text.ts';

/** What is at a path. "opaque" exists but cannot be read, and "absent" surely does not exist. */
export type Entry = Text | 'folder' | 'opaque' | 'absent';

/** One change to a file system. Paths are absolute and normalised. */
export interface Layer {
  /**
   * Returns undefined if this layer leaves the path to the layers below.
   * @param whole The file system with the layers above this one too, in which links resolve.
   */
  lookUp(path: string, whole: Files): Entry | undefined;
  list(folder: string): readonly string[];
  /** Returns where a path was copied from. */
  sourceOf?(path: string): Trace | undefined;
}

/** A path in one file system, such as an image's, an earlier stage's or the build context. */
export interface Trace {
  readonly files: Files;
  readonly path: string;
}

/** A command that a build has run. We do not have the files that it made. */
export interface BuildCommand {
  readonly argv: readonly Word[];
  readonly folder: string;
  readonly environment: Environment;
  /** The files as they were when it started. */
  readonly files: Files;
}

const BUILD_PRODUCTS = /\.[jw]ar$|\/(target|libs?)\/[^/]*$/;

/**
 * What we know of a file system: the user's files where COPY or a mount put them, and the stock
 * settings of known images. Everything else, such as what a build step makes, is not in it.
 */
export class Files {
  /**
   * @param isRepository Whether this is a build context, where an unknown path does not exist.
   * @param commands What the build has run on these files, the earliest first.
   */
  constructor(
    private readonly layers: readonly Layer[] = [],
    readonly isRepository = false,
    readonly commands: readonly BuildCommand[] = [],
  ) {}

  /** Records that the build has run these commands. The files themselves stay as they are. */
  after(commands: readonly BuildCommand[]): Files {
    return new Files(this.layers, this.isRepository, [...this.commands, ...commands]);
  }

  asRepository(): Files {
    return new Files(this.layers, true);
  }

  lookUp(path: string): Entry | undefined {
    for (const layer of this.layers) {
      const entry = layer.lookUp(path, this);
      if (entry) return entry;
    }
    return undefined;
  }

  read(path: string): Text | undefined {
    const entry = this.lookUp(path);
    return typeof entry === 'object' ? entry : undefined;
  }

  has(path: string): boolean {
    return (this.lookUp(path) ?? 'absent') !== 'absent';
  }

  list(folder: string, isWanted: (name: string) => boolean = () => true): string[] {
    const names = concatenated(this.layers.map((layer) => layer.list(folder))).filter(isWanted);
    if (names.length === 0) return names;
    return unique(names)
      .filter((name) => this.has(posix.join(folder, name)))
      .toSorted(compareText);
  }

  /** Returns the matching paths in order. An opaque folder stands for whatever it may hold. */
  glob(pattern: string): string[] {
    const parts = partsOfGlob(pattern);
    if (!parts) return [pattern];
    const matches: string[] = [];
    for (const folder of this.glob(parts.folder)) {
      const entry = this.lookUp(folder) ?? 'absent';
      if (entry === 'opaque') matches.push(folder);
      else if (entry !== 'absent')
        for (const name of this.list(folder, (each) => matchesShellPattern(each, parts.name)))
          matches.push(posix.join(folder, name));
    }
    return matches;
  }

  /** Like `glob`, but a pattern such as target/*.jar stands for what a build makes if it matches nothing. */
  globBuilt(pattern: string): string[] {
    const matches = this.glob(pattern);
    return matches.length === 0 && BUILD_PRODUCTS.test(pattern) ? [pattern] : matches;
  }

  /** Returns the path, then each place in earlier stages or the repository that it may come from. */
  traces(path: string, seen = new Set<Layer>()): Trace[] {
    const earlier = this.layers.flatMap((layer) => {
      const source = seen.has(layer) ? undefined : layer.sourceOf?.(path);
      if (source) seen.add(layer);
      return source?.files.traces(source.path, seen) ?? [];
    });
    return [{ files: this, path }, ...earlier];
  }

  /** Whether a path was copied from a stage or an image, where a build step may have made it. */
  mayHaveBuilt(path: string): boolean {
    return this.traces(path)
      .slice(1)
      .some(({ files }) => !files.isRepository);
  }

  /** Sets a path, and replaces whatever was at or below it. */
  put(path: string, entry: Exclude<Entry, 'folder'>): Files {
    return this.#with(new PathSet(path, entry));
  }

  /** Makes a folder, unless something is there. */
  withFolder(path: string): Files {
    if (this.has(path)) return this;
    return this.#with({
      lookUp: (wanted) => (pathBelow(path, wanted) === undefined ? undefined : 'folder'),
      list: (folder) => childToward(path, folder),
    });
  }

  /** Adds a symbolic link to a file or folder. The link sees later changes to its target. */
  link(path: string, target: string): Files {
    // Reaching this link again while it is being followed means that links form a loop.
    let isFollowed = false;
    let listed: readonly string[] | undefined;
    return this.#with({
      lookUp(wanted, whole) {
        const rest = pathBelow(wanted, path);
        if (rest === undefined) return pathBelow(path, wanted) ? 'folder' : undefined;
        if (isFollowed) return 'absent';
        isFollowed = true;
        const entry = whole.lookUp(posix.join(target, rest));
        isFollowed = false;
        return entry ?? 'opaque';
      },
      list: (folder) =>
        folder === path ? (listed ??= this.list(target)) : childToward(path, folder),
    });
  }

  /** Copies a file, or what a folder holds, over what is already there. */
  withCopy(target: string, source: Trace): Files {
    const sourceOf = (path: string) => {
      const rest = pathBelow(path, target);
      return rest === undefined
        ? undefined
        : { files: source.files, path: posix.join(source.path, rest) };
    };
    // Without these caches, a stage would be searched once for every chain of copies to it.
    const lookedUp = new Map<string, Entry | undefined>();
    const listed = new Map<string, readonly string[]>();
    return this.#with({
      sourceOf,
      lookUp(path) {
        const from = sourceOf(path);
        if (!from)
          return pathBelow(target, path) && source.files.has(source.path) ? 'folder' : undefined;
        if (!lookedUp.has(path)) lookedUp.set(path, from.files.lookUp(from.path));
        const entry = lookedUp.get(path);
        return entry === 'absent' ? undefined : entry;
      },
      list(folder) {
        const from = sourceOf(folder);
        if (!from) return childToward(target, folder);
        return getOrCreate(listed, folder, () => from.files.list(from.path));
      },
    });
  }

  /** Takes back the changes that led from `before` to `after`, and keeps those made since. */
  undoing(before: Files, after: Files): Files {
    if (after === before) return this;
    const undone = after.layers.slice(0, after.layers.length - before.layers.length);
    const layers = this.layers.filter((layer) => !undone.includes(layer));
    return new Files(layers, false, this.commands);
  }

  /** Joins the files of two branches. A file on which they differ becomes opaque. */
  merge(other: Files): Files {
    if (other === this) return this;
    let shared = 0;
    const most = Math.min(this.layers.length, other.layers.length);
    while (shared < most && this.layers.at(-1 - shared) === other.layers.at(-1 - shared)) shared++;
    const own = [this, other].flatMap(({ layers }) => layers.slice(0, layers.length - shared));
    const layers = [
      ...unique(own.map(asUncertain)),
      ...this.layers.slice(this.layers.length - shared),
    ];
    return new Files(layers, false, this.commands);
  }

  #with(layer: Layer): Files {
    return new Files([layer, ...this.layers], false, this.commands);
  }
}

/** This is a class, and not two closures, because each mount of each container keeps a few. */
class PathSet implements Layer {
  constructor(
    private readonly path: string,
    private readonly entry: Exclude<Entry, 'folder'>,
  ) {}

  lookUp(wanted: string): Entry | undefined {
    const { path, entry } = this;
    if (wanted === path) return entry;
    if (pathBelow(wanted, path) !== undefined) return entry === 'opaque' ? entry : 'absent';
    return entry !== 'absent' && pathBelow(path, wanted) ? 'folder' : undefined;
  }

  list(folder: string): readonly string[] {
    return childToward(this.path, folder);
  }
}

/** Splits a pattern at its last slash, and returns undefined for a plain path. */
const partsOfGlob = remembered((pattern) => {
  if (!/[*?[]/.test(pattern)) return undefined;
  const slash = pattern.lastIndexOf('/');
  return { folder: pattern.slice(0, slash) || '/', name: pattern.slice(slash + 1) };
});

/** Caches `asUncertain`, so that branches which split and join often do not double the layers. */
const UNCERTAIN_LAYERS = new WeakMap<Layer, Layer>();

/** Returns a layer for a change that may or may not have been made. */
function asUncertain(layer: Layer): Layer {
  return getOrCreate(UNCERTAIN_LAYERS, layer, () => {
    const uncertain: Layer = {
      list: (folder) => layer.list(folder),
      sourceOf: (path) => layer.sourceOf?.(path),
      lookUp(path, whole) {
        const entry = layer.lookUp(path, whole);
        return entry === undefined || entry === 'folder' ? entry : 'opaque';
      },
    };
    UNCERTAIN_LAYERS.set(uncertain, uncertain);
    return uncertain;
  });
}

/** Returns the part of a path below a folder: '' for the folder itself, undefined if outside. */
export function pathBelow(path: string, folder: string): string | undefined {
  if (path === folder) return '';
  const start = folder === '/' ? 1 : folder.length + 1;
  return path[start - 1] === '/' && path.startsWith(folder) ? path.slice(start) : undefined;
}

function childToward(path: string, folder: string): string[] {
  const rest = pathBelow(path, folder) ?? '';
  const slash = rest.indexOf('/');
  const child = slash === -1 ? rest : rest.slice(0, slash);
  return child === '' ? [] : [child];
}

/** An absolute path with no empty, `.` or `..` part. Most paths are such, and resolving is slow. */
const NORMAL_PATH = /^(?:\/[^/.][^/]*)+$/;

export function resolvePath(folder: string, path: string): string {
  return path === '/' || NORMAL_PATH.test(path) ? path : posix.resolve('/', folder, path);
}

/** Does the same as `posix.join` for a plain name, and much sooner in a folder that is normalised. */
export function pathIn(folder: string, name: string): string {
  if (folder === '/') return `/${name}`;
  return NORMAL_PATH.test(folder) ? `${folder}/${name}` : posix.join(folder, name);
}

/** Returns a folder and each folder above it. */
export function foldersUpFrom(folder: string): string[] {
  return folder === '/' ? [folder] : [folder, ...foldersUpFrom(posix.dirname(folder))];
}
