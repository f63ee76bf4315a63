import { getOrCreate } from '../../base/collections.ts';
import { statOf } from '../../base/paths.ts';
import type { Problem } from '../../base/problem.ts';
import { SourceFile } from '../../base/source-file.ts';
import { isOperated } from '../../kube/kinds/operated.ts';
import { makesPods } from '../../kube/kinds/registry.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { Document } from '../../yaml/document.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';
import type { LoadContext } from '../context.ts';
import { readRendered } from '../rendered.ts';
import { type RenderedFor, TemplateOrigin } from './template-origin.ts';

const SOURCE_COMMENT = /^# Source: (\S.*?)\s*$/m;

export interface HelmOutput {
  readonly text: string;
  readonly objects: KubeObject[];
  readonly problems: Problem[];
  /** The paths of the templates and archives that gave an object with pods. */
  readonly workloadFiles: string[];
  /** The paths of the templates and archives that gave any object. */
  readonly files: ReadonlySet<string>;
}

/**
 * Reads what `helm template` printed, with each object leading back to its template.
 * @param pathOf Returns the file that a `# Source:` comment stands for, if it is on disk.
 * @param templates The templates that have been read, which the releases of a chart share.
 */
export function readHelmOutput(
  output: SourceFile,
  pathOf: (source: string) => string | undefined,
  namespace: string,
  context: LoadContext,
  release?: RenderedFor,
  templates = new Map<string, SourceFile>(),
): HelmOutput {
  const templateOf = (source: string) =>
    getOrCreate(templates, source, () => {
      const path = pathOf(source);
      if (path !== undefined && context.options.drafts?.has(path)) return context.read(path);
      const isReadable = path !== undefined && !path.endsWith('.tgz') && statOf(path)?.isFile();
      const file = isReadable ? context.attempt(() => context.readConfined(path)) : undefined;
      return file ?? new SourceFile(path === undefined ? source : context.nameOf(path), '');
    });

  const problems: Problem[] = [];
  const workloadFiles: string[] = [];
  const files = new Set<string>();
  const objects = withSources(splitDocuments(output)).flatMap(([document, source]) => {
    const originOf = (value: unknown) =>
      source === undefined
        ? document
        : new TemplateOrigin(() => templateOf(source), value, source, release, files);
    const found = readRendered(document, originOf, namespace, problems);
    const hasPods = found.some((object) => makesPods(object) || isOperated(object));
    const path = source && found.length > 0 ? (pathOf(source) ?? source) : undefined;
    if (path !== undefined) files.add(path);
    if (path !== undefined && hasPods) workloadFiles.push(path);
    return found;
  });
  return { text: output.text, objects, problems, workloadFiles, files };
}

/**
 * Only the first document of a file in `crds/` gets a comment; the others are from that file too.
 * So is text after a marker at which helm does not split, such as a `---` that follows a CR alone.
 */
function withSources(documents: readonly Document[]): [Document, string | undefined][] {
  let previous: string | undefined;
  let previousEnd = -1;
  return documents.map((document) => {
    const continues = document.start === previousEnd || previous?.includes('/crds/');
    previous = SOURCE_COMMENT.exec(document.text)?.[1] ?? (continues ? previous : undefined);
    previousEnd = document.start + document.text.length;
    return [document, previous];
  });
}
