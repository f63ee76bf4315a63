import { basename, dirname, join, relative, sep } from 'node:path';
import { getOrCreate, groupBy } from '../../../base/collections.ts';
import type { SourceFile } from '../../../base/source-file.ts';
import { imageNamed } from '../../../container/bases.ts';
import type { Files } from '../../../container/files.ts';
import type { Image } from '../../../container/image.ts';
import type { Word } from '../../../container/text.ts';
import { SERVER_READERS } from '../../../servers/registry.ts';
import { ignoringBadInput } from '../../best-effort.ts';
import type { LoadContext } from '../../context.ts';
import { isDockerfile, isForDevelopment } from '../naming.ts';
import { filesOfContext, repositoryAround } from '../repository.ts';
import type { DockerfileScope } from '../scope.ts';

/** The files of a repository, as builders look through them. Paths are absolute. */
export class Checkout {
  readonly root: string;
  readonly files: readonly string[];
  readonly #byFolder: ReadonlyMap<string, string[]>;
  readonly #byName: ReadonlyMap<string, string[]>;
  readonly #remembered = new Map<(checkout: Checkout) => unknown, unknown>();

  constructor(
    { root, files }: DockerfileScope,
    private readonly context: LoadContext,
  ) {
    this.root = root;
    this.files = files;
    this.#byFolder = groupBy(files, dirname);
    this.#byName = groupBy(files, (path) => basename(path));
  }

  /** Returns the files with one of these names, except those for development or tests. */
  named(...names: readonly string[]): string[] {
    return names
      .flatMap((name) => this.#byName.get(name) ?? [])
      .filter((path) => !relative(this.root, path).split(sep).some(isForDevelopment));
  }

  filesIn(folder: string): readonly string[] {
    return this.#byFolder.get(folder) ?? [];
  }

  /** Returns the first of these files that a folder has. */
  firstIn(folder: string, ...names: readonly string[]): string | undefined {
    const paths = names.map((name) => join(folder, name));
    return paths.find((path) => this.filesIn(dirname(path)).includes(path));
  }

  hasDockerfileIn(folder: string): boolean {
    return this.filesIn(folder).some(isDockerfile);
  }

  read(path: string | undefined): SourceFile | undefined {
    return path && this.filesIn(dirname(path)).includes(path)
      ? ignoringBadInput(() => this.context.read(path))
      : undefined;
  }

  /** Works something out once for each repository. */
  once<Result>(find: (checkout: Checkout) => Result): Result {
    // oxlint-disable-next-line no-unsafe-type-assertion -- Each result is kept under its own function.
    return getOrCreate(this.#remembered, find, () => find(this)) as Result;
  }

  /** Starts an image from a base, and gives the files of the folder that it is built from. */
  startImage(base: Word, folder: string): { image: Image; source: Files } {
    const { root, context } = this;
    const image = imageNamed(base, SERVER_READERS);
    return {
      image: {
        ...image,
        system: { ...image.system, isBuiltHere: true },
        repository: repositoryAround(folder, root, context),
      },
      source: filesOfContext(folder, undefined, root, context),
    };
  }
}
