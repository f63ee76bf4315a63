import { join } from 'node:path';
import { childOf, Field, isMapping, type Key } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import type { LoadContext } from '../context.ts';

/** Returns the files that may override a source's options, whether or not they exist. The later one wins. */
export function overrideFilesIn(folder: string, application: string): string[] {
  const names = ['.argocd-source.yaml', `.argocd-source-${application}.yaml`];
  return names.filter((name) => !/[\\/]/.test(name)).map((name) => join(folder, name));
}

/**
 * Applies each file as a JSON merge patch. A value is located in the last file that writes it.
 * @throws InputError
 */
export function withOverrides(
  source: Field,
  files: readonly string[],
  context: LoadContext,
): Field {
  const patches = files
    .filter((path) => statOf(path)?.isFile())
    .map((path) => parseSingleDocument(context.readConfined(path)))
    .filter(({ value }) => isMapping(value));
  if (patches.length === 0) return source;
  const merged = patches.map(({ value }) => value).reduce(mergePatch, source.value);
  const locate = (path: readonly Key[]) => {
    const writers = [source, ...patches]
      .map((each) => each.get(...path))
      .filter(({ isSet }) => isSet);
    const isMerged =
      isMapping(path.reduce(childOf, merged)) && path.every((key) => typeof key === 'string');
    return (writers.at(isMerged ? 0 : -1) ?? source.get(...path)).locate();
  };
  return new Field(merged, { locate });
}

function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isMapping(patch)) return patch;
  const entries = new Map(Object.entries(isMapping(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) entries.delete(key);
    else entries.set(key, mergePatch(entries.get(key), value));
  }
  return Object.fromEntries(entries);
}
