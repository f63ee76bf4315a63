import { basename, join } from 'node:path';
import { getOrCreate, groupBy } from '../../base/collections.ts';
import { objectionToReading } from '../../base/paths.ts';
import type { SourceFile } from '../../base/source-file.ts';
import { entriesOrNone, ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { filesInArchive } from './archive.ts';
import type { ChartTree } from './chart-tree.ts';
import { ACTION, codeOfAction } from './template-lines.ts';

/** A template file without its definitions, or one definition. Neither holds comments. */
export interface TemplateBody {
  /** The code of each action, without its braces. */
  readonly actions: string[];
  /** What is written, with `{{}}` in place of each action. */
  text: string;
}

export interface ManifestTemplate extends TemplateBody {
  /** The template's file, or the archive that holds it. */
  readonly path: string;
}

export interface TemplateFile {
  readonly path: string;
  readonly name: string;
  readonly text: string;
  /** It is absent for a template in an archive. */
  readonly file?: SourceFile;
}

/** The templates of a chart and its sub-charts as they are written, and which of them calls which. */
export class ChartTemplates {
  /** The templates whose output helm takes for manifests. */
  readonly manifests: ManifestTemplate[] = [];
  readonly files: readonly TemplateFile[];
  readonly #answers = new WeakMap<object, ManifestTemplate[]>();
  readonly #definitions: (TemplateBody & { readonly name: string })[] = [];

  constructor(tree: ChartTree, context: LoadContext) {
    this.files = templateFilesOf(tree, context);
    for (const file of this.files) this.#add(file);
  }

  /** Returns the manifests that pass a test, or that include a definition that does, however far down. */
  reaching(passes: (body: TemplateBody) => boolean): readonly ManifestTemplate[] {
    return getOrCreate(this.#answers, passes, () => this.#search(passes));
  }

  #search(passes: (body: TemplateBody) => boolean): ManifestTemplate[] {
    const names = new Set(this.#definitions.filter(passes).map(({ name }) => name));
    if (names.size === 0) return this.manifests.filter(passes);
    const calls = this.#definitions.flatMap((caller) =>
      namesCalledBy(caller).map((callee) => ({ caller, callee })),
    );
    const byCallee = groupBy(calls, ({ callee }) => callee);
    // A set's iterator also visits what is added on the way.
    for (const name of names)
      for (const { caller } of byCallee.get(name) ?? []) names.add(caller.name);
    return this.manifests.filter(
      (each) => passes(each) || namesCalledBy(each).some((name) => names.has(name)),
    );
  }

  #add({ path, name, text }: TemplateFile): void {
    const top: ManifestTemplate = { path, actions: [], text: '' };
    let body: TemplateBody = top;
    let depth = 0;
    let end = 0;
    for (const { 0: action, index } of text.matchAll(ACTION)) {
      body.text += text.slice(end, index);
      end = index + action.length;
      const code = codeOfAction(action);
      if (code.startsWith('/*')) continue;
      const defined = /^define\s+["`]([^"`]*)/.exec(code)?.[1];
      if (defined !== undefined) {
        const definition = { name: defined, actions: [], text: '' };
        this.#definitions.push(definition);
        body = definition;
        depth = 0;
      } else if (code === 'end' && depth === 0) body = top;
      else {
        if (/^(if|with|range|block)\b/.test(code)) depth++;
        else if (code === 'end') depth--;
        body.actions.push(code);
        body.text += '{{}}';
      }
    }
    body.text += text.slice(end);
    if (!name.startsWith('_') && name !== 'NOTES.txt') this.manifests.push(top);
  }
}

function namesCalledBy({ actions }: TemplateBody): string[] {
  return actions.flatMap((code) =>
    [...code.matchAll(/\b(?:include|template)\s+["`]([^"`]*)/g)].map(([, name = '']) => name),
  );
}

export function templateFilesOf(tree: ChartTree, context: LoadContext): TemplateFile[] {
  const { chart, vendored, borrowed, archives } = tree;
  const boundary = context.boundaryOf(chart.folder);
  const mayRead = (path: string) => objectionToReading(path, boundary) === undefined;
  const own = pathsBelow(join(chart.folder, 'templates'))
    .filter(mayRead)
    .flatMap((path) => {
      const file = ignoringBadInput(() => context.read(path));
      return file ? { path, name: basename(path), text: file.text, file } : [];
    });
  const packed = archives.filter(mayRead).flatMap((path) =>
    filesInArchive(path, (name) => name.includes('/templates/')).map(({ name, text }) => ({
      path,
      name: basename(name),
      text,
    })),
  );
  return [
    ...own,
    ...packed,
    ...[...vendored, ...borrowed].flatMap((each) => templateFilesOf(each, context)),
  ];
}

function pathsBelow(folder: string): string[] {
  return entriesOrNone(folder).flatMap((entry) =>
    entry.isDirectory() ? pathsBelow(join(folder, entry.name)) : join(folder, entry.name),
  );
}
