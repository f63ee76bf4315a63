import { accessSync, constants, existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { getOrCreate } from '../base/collections.ts';
import { isInside, statOf, upFrom } from '../base/paths.ts';
import { decodeText } from '../base/read-file.ts';
import { Refusal } from '../base/refusal.ts';
import type { SourceFile } from '../base/source-file.ts';
import { LoadContext } from '../sources/context.ts';
import { isChart } from '../sources/helm/chart.ts';
import type { RunConfig } from '../workspace/options.ts';
import type { EditableFiles } from '../yaml/edit/editor.ts';
import { encodeLike } from './encode.ts';
import type { Drafts } from './fix-loop.ts';

/** A file as it was when it was checked. */
export interface Original {
  readonly name: string;
  /** With symbolic links followed. */
  readonly path: string;
  readonly bytes: Buffer;
}

/** The files on disk that a run may edit. */
export class FixableFiles {
  readonly #given: readonly string[];
  readonly #verdicts = new Map<string, Original | Refusal>();
  readonly #namesByPath = new Map<string, string>();

  constructor(private readonly plan: RunConfig) {
    this.#given = plan.paths
      .map((path) => resolve(plan.load.cwd, path))
      .filter(existsSync)
      .map((path) => realpathSync(path));
  }

  /** The plan for checking the files as they would be. */
  configWith(drafts: Drafts): RunConfig {
    const { load } = this.plan;
    const byPath = [...drafts].map(([name, text]) => [resolve(load.cwd, name), text] as const);
    const onProgress = drafts.size === 0 ? load.onProgress : undefined;
    return { ...this.plan, load: { ...load, drafts: new Map(byPath), onProgress } };
  }

  filesWith(drafts: Drafts): EditableFiles {
    const context = new LoadContext(this.configWith(drafts).load);
    return {
      read: (path) => context.read(path),
      requireEditable: (file) => {
        const verdict = getOrCreate(this.#verdicts, file.name, () => this.#admit(file));
        if (verdict instanceof Refusal) throw verdict;
      },
    };
  }

  originalOf(name: string): Original {
    const verdict = this.#verdicts.get(name);
    if (!verdict || verdict instanceof Refusal)
      throw new Error(`${name} was edited without being admitted`);
    return verdict;
  }

  /** Is first asked before the file has a draft, so the text is the one that was read from disk. */
  #admit({ name, text }: SourceFile): Original | Refusal {
    const named = resolve(this.plan.load.cwd, name);
    if (!statOf(named)?.isFile()) return new Refusal(`${name} is not a file that can be edited.`);
    const path = realpathSync(named);
    if (isVendored(path, this.#given))
      return new Refusal(
        `${name} is part of a vendored chart. Set its values, or change it where it comes from.`,
      );
    if (!this.#given.some((given) => isInside(given, path)))
      return new Refusal(`${name} is outside the paths that were given.`);
    if (
      this.plan.load.isExcluded(named) &&
      !this.#given.some((given) => this.plan.load.isExcluded(given))
    )
      return new Refusal(`${name} is excluded in the settings.`);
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
    return { name, path, bytes };
  }
}

/** A subchart that is itself named on the command line is taken for the user's own. */
function isVendored(path: string, given: readonly string[]): boolean {
  const subchart = [...upFrom(path)].find(
    (each) => basename(dirname(each)) === 'charts' && isChart(dirname(dirname(each))),
  );
  return (
    subchart !== undefined && (subchart === path || !given.some((each) => isInside(subchart, each)))
  );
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
