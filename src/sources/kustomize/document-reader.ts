import { getOrCreate } from '../../base/collections.ts';
import { EmbeddedFile } from '../../base/embedded.ts';
import { Field } from '../../base/field.ts';
import type { SourceFile } from '../../base/source-file.ts';
import { EmbeddedOrigin } from '../../yaml/embedded-origin.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { parseManifest } from '../objects.ts';

/** Parses each document of a file or an embedded text. Returns none if it cannot be read. */
export type DocumentReader = (source: string | EmbeddedFile) => readonly Field[];

/** Reads what a kustomization names, each file once. kustomize reports any syntax errors. */
export function createDocumentReader(context: LoadContext): DocumentReader {
  const byPath = new Map<string, readonly Field[]>();
  const parse = (open: () => SourceFile): Field[] =>
    ignoringBadInput(() => {
      const file = open();
      return splitDocuments(file).map((document) => {
        const root = parseManifest(document);
        return file instanceof EmbeddedFile
          ? new Field(root.value, new EmbeddedOrigin(file, document))
          : root;
      });
    }) ?? [];
  return (source) =>
    source instanceof EmbeddedFile
      ? parse(() => source)
      : getOrCreate(byPath, source, () => parse(() => context.readConfined(source)));
}
