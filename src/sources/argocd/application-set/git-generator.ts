import { join, posix, relative, sep } from 'node:path';
import { compareText, getOrCreate, unique } from '../../../base/collections.ts';
import { type Field, isMapping } from '../../../base/field.ts';
import { isReallyInside, statOf } from '../../../base/paths.ts';
import { Unseen } from '../../../base/unseen.ts';
import { matchesShellPattern } from '../../../base/wildcard.ts';
import { parseSingleDocument } from '../../../yaml/split-documents.ts';
import { LoadContext, type LoadOptions } from '../../context.ts';
import { locateRepository } from '../../repositories/locate.ts';
import { walk } from '../../walk.ts';
import { type Entry, flattened, goText, mappingOf, refusal, valueAt } from './fields.ts';
import { mappingsIn } from './list-generator.ts';
import { type GeneratorScope, normalized } from './scope.ts';
import type { Row } from './templating.ts';
import { NotExpanded } from './unknown.ts';

/** A matrix asks for the same folder once for each row of its first generator. */
const LISTINGS = new WeakMap<LoadOptions, Map<string, string[]>>();

/**
 * @throws InputError
 * @throws NotExpanded
 */
export async function gitRows(git: Field, scope: GeneratorScope): Promise<Row[]> {
  const { context } = scope;
  const isOfFolders = git.get('directories').items().length > 0;
  const items = git.get(isOfFolders ? 'directories' : 'files');
  if (items.items().length === 0) throw refusal('a git generator needs directories or files', git);
  const patterns = (isExcluded: boolean) =>
    items
      .items()
      .filter((item) => (item.get('exclude').value === true) === isExcluded)
      .map((item) => item.get('path').text() ?? '')
      // git tidies the patterns of files, and Argo CD takes those of folders as they are written.
      .map((pattern) => (isOfFolders ? pattern : posix.normalize(pattern).replace(/\/$/, '')));
  const [included, excluded] = [patterns(false), patterns(true)];
  const starts = unique(included.map(fixedStartOf));
  const root = await locateRepository(
    {
      url: git.get('repoURL').text() ?? '',
      revision: git.get('revision').text(),
      paths: starts,
      declaredAt: git.get('repoURL'),
    },
    context,
  );
  if (root instanceof Unseen) throw new NotExpanded(root, git);

  const files = unique(starts.flatMap((start) => filesAt(root, start, context)));
  const matches = isOfFolders ? matchesFolder : matchesFile;
  const paths = (isOfFolders ? visibleFoldersOf(files) : files)
    .filter((path) => included.some((pattern) => matches(path, pattern)))
    .filter((path) => !excluded.some((pattern) => matches(path, pattern)))
    .toSorted(compareText);
  if (isOfFolders)
    return paths.map((path) => ({ parameters: mappingOf(pathEntries(git, scope, path), items) }));
  return paths.flatMap((path) => {
    const content = parseSingleDocument(context.readConfined(join(root, path), root));
    const isList = content.isSet && !isMapping(content.value);
    const ofPath = pathEntries(git, scope, posix.dirname(path), posix.basename(path));
    return (isList ? mappingsIn(content) : [content]).map((each) => ({
      parameters: mappingOf([...contentEntries(each, scope), ...ofPath], each),
    }));
  });
}

/** Returns the segments of a pattern that come before its first wildcard. */
function fixedStartOf(pattern: string): string {
  const segments = pattern.split('/');
  const wild = segments.findIndex((segment) => /[*?[\\]/.test(segment));
  return wild === -1 ? pattern : segments.slice(0, wild).join('/') || '.';
}

function filesAt(root: string, start: string, { options }: LoadContext): string[] {
  const path = join(root, start);
  const stats = statOf(path);
  if (!stats || !isReallyInside(root, path)) return [];
  const listings = getOrCreate(LISTINGS, options, () => new Map<string, string[]>());
  // What the walk passes over is reported where the folder itself is read.
  const files = getOrCreate(listings, path, () =>
    stats.isDirectory() ? walk(path, new LoadContext(options)) : [path],
  );
  return files.map((file) => relative(root, file).replaceAll(sep, '/'));
}

/** git stores no empty folder, and Argo CD skips hidden ones. */
function visibleFoldersOf(files: readonly string[]): string[] {
  const folders = new Set<string>();
  for (const file of files)
    for (let up = posix.dirname(file); up !== '.' && !folders.has(up); up = posix.dirname(up))
      folders.add(up);
  return [...folders].filter((folder) => !/(^|\/)\./.test(folder));
}

/** Folders are matched with Go's `path.Match`, in which no wildcard takes a slash. */
function matchesFolder(path: string, pattern: string): boolean {
  const [names, wanted] = [path.split('/'), pattern.split('/')];
  return (
    names.length === wanted.length &&
    names.every((name, at) => matchesShellPattern(name, wanted[at] ?? ''))
  );
}

/** Files are matched by `git ls-files`, in which `*` takes slashes too, and a folder means all that is in it. */
function matchesFile(path: string, pattern: string): boolean {
  return path.startsWith(`${pattern}/`) || matchesShellPattern(path, pattern);
}

function contentEntries(content: Field, { templating }: GeneratorScope): Entry[] {
  if (templating.isGo) return content.entries();
  return flattened(content).map(([key, field]) => [key, valueAt(goText(field.value), field)]);
}

function pathEntries(git: Field, scope: GeneratorScope, path: string, filename?: string): Entry[] {
  const prefix = git.get('pathParamPrefix').text();
  const basename = posix.basename(path);
  const segments = path.split('/');
  const names = {
    basename,
    basenameNormalized: normalized(basename),
    ...(filename !== undefined && { filename, filenameNormalized: normalized(filename) }),
  };
  if (scope.templating.isGo) {
    const value = { path, segments, ...names };
    return [prefix ? [prefix, valueAt({ path: value }, git)] : ['path', valueAt(value, git)]];
  }
  const key = prefix ? `${prefix}.path` : 'path';
  return [
    [key, valueAt(path, git)],
    ...Object.entries(names).map(([name, text]): Entry => [`${key}.${name}`, valueAt(text, git)]),
    ...segments.map((text, at): Entry => [`${key}[${at}]`, valueAt(text, git)]),
  ];
}
