import { accessSync, constants, existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { getOrCreate } from '../base/collections.ts';
import { isInside, isPipedValues, statOf, upFrom } from '../base/paths.ts';
import { decodeText } from '../base/read-file.ts';
import { Refusal } from '../base/refusal.ts';
import { SourceFile } from '../base/source-file.ts';
import { LoadContext } from '../sources/context.ts';
import { isEncrypted } from '../sources/flux/stored-data.ts';
import { chartAt, isChart } from '../sources/helm/chart.ts';
import { CommittedRenders } from '../sources/helm/committed-render.ts';
import type { RunConfig } from '../workspace/options.ts';
import type { EditableFiles } from '../yaml/edit/editor.ts';
import type { Drafts } from './batch.ts';
import { encodeLike } from './encode.ts';

/** A file as it was when it was checked. */
interface OriginalFile {
  /** The absolute path, with symbolic links followed. */
  readonly path: string;
  /** It is `undefined` for a file that a fix adds. */
  readonly bytes: Buffer | undefined;
}

/** The files on disk that a run may edit. */
export class FixableFiles {
  readonly #givenPaths: readonly string[];
  readonly #originals = new Map<string, OriginalFile | Refusal>();
  readonly #namesByPath = new Map<string, string>();
  readonly #renders: CommittedRenders;

  constructor(private readonly config: RunConfig) {
    this.#renders = new CommittedRenders(config.load);
    this.#givenPaths = [...config.paths, ...config.load.release.values]
      .map((path) => resolve(config.load.cwd, path))
      .filter(existsSync)
      .map((path) => realpathSync(path));
  }

  /** Returns the config for checking the files as if the drafts were written. */
  configWith(drafts: Drafts): RunConfig {
    const { load } = this.config;
    const byPath = [...drafts].map(([name, text]) => [resolve(load.cwd, name), text] as const);
    const onProgress = drafts.size === 0 ? load.onProgress : undefined;
    return { ...this.config, load: { ...load, drafts: new Map(byPath), onProgress } };
  }

  filesWith(drafts: Drafts): EditableFiles {
    const context = new LoadContext(this.configWith(drafts).load);
    const requireEditable = (file: SourceFile) => {
      const original = getOrCreate(this.#originals, file.name, () => this.#readOriginal(file));
      if (original instanceof Refusal) throw original;
      if ((drafts.get(file.name) ?? file.text) !== file.text)
        throw new Refusal(`Another fix has changed ${file.name}. Run this again.`);
    };
    return {
      read: (path) => context.read(path),
      requireEditable,
      create: (beside, names) => {
        requireEditable(beside);
        const folder = dirname(resolve(this.config.load.cwd, beside.name));
        const path = names
          .map((name) => join(folder, name))
          .find(
            (each) =>
              !lstatSync(each, { throwIfNoEntry: false }) && !drafts.has(context.nameOf(each)),
          );
        if (path === undefined)
          throw new Refusal(`No name is free for a new file beside ${beside.name}.`);
        const file = new SourceFile(context.nameOf(path), '');
        this.#originals.set(file.name, {
          path: join(realpathSync(folder), basename(path)),
          bytes: undefined,
        });
        return file;
      },
    };
  }

  originalOf(name: string): OriginalFile {
    const original = this.#originals.get(name);
    if (!original || original instanceof Refusal)
      throw new Error(`${name} was edited without being admitted`);
    return original;
  }

  /** This runs before the file has a draft, so `text` is what was read from disk. */
  #readOriginal(file: SourceFile): OriginalFile | Refusal {
    const { name, text } = file;
    const { load } = this.config;
    const named = resolve(load.cwd, name);
    if (isPipedValues(name))
      return new Refusal('The values came through a pipe. Change them where they come from.');
    if (!statOf(named)?.isFile()) return new Refusal(`${name} is not a file that can be edited.`);
    const path = realpathSync(named);
    if (isVendored(path, this.#givenPaths, new LoadContext(load)))
      return new Refusal(
        `${name} is part of a vendored chart. Set its values, or change it where it comes from.`,
      );
    if (!this.#givenPaths.some((given) => isInside(given, path)))
      return new Refusal(`${name} is outside the paths that were given.`);
    if (load.isExcluded(named) && !this.#givenPaths.some((given) => load.isExcluded(given)))
      return new Refusal(`${name} is excluded in the settings.`);
    if (isEncrypted(text))
      return new Refusal(`${name} is encrypted, and sops would no longer open it after an edit.`);
    const asRender = this.#renders.refusalFor(named, file);
    if (asRender) return asRender;
    if (!isWritable(path)) return new Refusal(`${name} is read-only.`);
    const otherName = getOrCreate(this.#namesByPath, path, () => name);
    if (otherName !== name)
      return new Refusal(
        `${name} is the same file as ${otherName}, and is edited under that name.`,
      );
    const bytes = readFileSync(path);
    if (decodeText(bytes) !== text)
      return new Refusal(`${name} changed after it was read. Run this again.`);
    if (!encodeLike(bytes, text).equals(bytes))
      return new Refusal(
        `${name} holds bytes that are not valid UTF-8, which an edit would destroy. Save it as UTF-8.`,
      );
    return { path, bytes };
  }
}

/** Whether a path is in a subchart that comes from elsewhere. One that is named on the command line counts as the user's. */
function isVendored(path: string, given: readonly string[], context: LoadContext): boolean {
  const subchart = [...upFrom(path)].find(
    (each) =>
      basename(dirname(each)) === 'charts' &&
      isChart(dirname(dirname(each))) &&
      !livesThere(each, context),
  );
  return (
    subchart !== undefined && (subchart === path || !given.some((each) => isInside(subchart, each)))
  );
}

/** A dependency that names no other place is written where it lies, and helm never replaces it. */
function livesThere(subchart: string, context: LoadContext): boolean {
  const parent = dirname(dirname(subchart));
  const name = chartAt(subchart, context)?.name;
  const declared = chartAt(parent, context)?.dependencies.find((each) => each.name === name);
  if (!declared) return false;
  const folder = /^file:\/\/(.*)/.exec(declared.repository)?.[1];
  return folder === undefined ? declared.repository === '' : resolve(parent, folder) === subchart;
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    accessSync(dirname(path), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
