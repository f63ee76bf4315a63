import { realpathSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isMapping } from '../../base/field.ts';
import { Inclusions } from '../../base/inclusions.ts';
import { isTooDeep } from '../../base/limits.ts';
import { isInside, isReallyInside, statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { entriesOrNone } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { CHART_FILE } from './chart.ts';

const SCHEMA_FILE = 'values.schema.json';
const SCHEMA_REFERENCES = new Set(['$ref', '$dynamicRef', '$recursiveRef']);
const STANDARD_SCHEMA = /^https?:\/\/json-schema\.org\/(draft[-/][\d-]+\/)?schema#?$/;

/** The parts of a chart that would lead helm out of the repository, or make it hang. */
interface UnsafePaths {
  /** Links that leave the repository or loop, and special files such as pipes. */
  readonly paths: string[];
  /** Schemas that would have helm read another file, or download one. */
  readonly schemas: string[];
  /** Folders that are not part of the chart, and were not searched. */
  readonly skipped: string[];
}

/**
 * @param top The chart that is rendered, whose .helmignore is the only one that helm reads.
 * @throws InputError If its links multiply it past the limit.
 */
export function unsafePathsIn(
  chartFolder: string,
  context: LoadContext,
  top = chartFolder,
): UnsafePaths {
  const boundary = realpathSync(context.boundaryOf(chartFolder));
  const unsafe: UnsafePaths = { paths: [], schemas: [], skipped: [] };
  const isSkipped = skippedFoldersOf(top, context);
  const links = new Inclusions();

  function visit(folder: string, real: string, above: readonly string[]): void {
    // helm reports a folder that cannot be listed, unless .helmignore names it.
    for (const entry of entriesOrNone(folder)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && isSkipped(path)) {
        unsafe.skipped.push(path);
        continue;
      }
      const isLink = entry.isSymbolicLink();
      const stats = isLink ? statOf(path) : entry;
      if (!stats) continue;
      const target = isLink ? realpathSync(path) : join(real, entry.name);
      const escapesOrLoops =
        isLink &&
        (!isInside(boundary, target) || [...above, real].some((each) => isInside(target, each)));
      if (escapesOrLoops || !(stats.isFile() || stats.isDirectory())) unsafe.paths.push(path);
      else if (stats.isFile()) {
        if (entry.name === SCHEMA_FILE && refersElsewhere(path, context)) unsafe.schemas.push(path);
      } else if (!isLink) visit(path, target, above);
      else if (links.admits(above.length + 1)) visit(path, target, [...above, real]);
    }
  }

  visit(chartFolder, realpathSync(chartFolder), []);
  const location = { file: context.nameOf(join(chartFolder, CHART_FILE)) };
  if (links.exceededLimit)
    throw new InputError(`Through links, this chart ${links.exceededLimit}.`, location);
  return unsafe;
}

/** Only plain names in .helmignore are understood, which is enough for other tools' folders. */
function skippedFoldersOf(chartFolder: string, context: LoadContext): (path: string) => boolean {
  const file = join(chartFolder, '.helmignore');
  const isReadable = statOf(file)?.isFile() && isReallyInside(chartFolder, file);
  const text = (isReadable && context.attempt(() => context.read(file).text)) || '';
  const lines = /^\s*!/m.test(text) ? [] : text.split('\n');
  const names = new Set([
    '/.git',
    '/node_modules',
    ...lines.map((line) => line.trim().replace(/\/$/, '')),
  ]);
  return (path) => names.has(basename(path)) || names.has(`/${relative(chartFolder, path)}`);
}

function refersElsewhere(path: string, context: LoadContext): boolean {
  try {
    const schema: unknown = JSON.parse(context.read(path).text);
    return isTooDeep(schema) || hasOuterReference(schema);
  } catch {
    // A schema that we cannot parse is unsafe, since helm's parser may accept it.
    return true;
  }
}

function hasOuterReference(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasOuterReference);
  if (!isMapping(value)) return false;
  return Object.entries(value).some(([key, child]) => {
    if (typeof child !== 'string') return hasOuterReference(child);
    if (key === '$schema') return !STANDARD_SCHEMA.test(child);
    return SCHEMA_REFERENCES.has(key) && !child.startsWith('#');
  });
}
