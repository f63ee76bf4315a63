import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { type Files, resolvePath, restOf, type Trace } from '../files.ts';
import { nearestJson } from '../json-file.ts';

const EXTENSIONS = ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts', '.tsx', '.jsx'];
const OUTPUT_FOLDER = /\/(dist|build|lib|out|\.build)\//;

/** The source of a program in the image: itself, or the TypeScript that a build step made it from. */
export function sourceOfProgram(files: Files, path: string): Trace | undefined {
  for (const trace of files.traces(path)) {
    const found = candidatesFor(trace)
      .map((each) => moduleAt(trace.files, each))
      .find(Boolean);
    if (found) return { files: trace.files, path: found };
  }
  return undefined;
}

/** What tsconfig.json shows comes first, since output that lies around may be stale. */
function candidatesFor({ files, path }: Trace): string[] {
  const config = nearestJson(files, posix.dirname(path), 'tsconfig.json');
  const option = (name: string) => {
    const value = config?.json.word('compilerOptions', name)?.value;
    return config && value !== undefined ? resolvePath(config.folder, value) : undefined;
  };
  const [outDir, rootDir] = [option('outDir'), option('rootDir')];
  const inside = outDir === undefined ? undefined : restOf(path, outDir);
  const roots = config ? [rootDir ?? posix.join(config.folder, 'src'), config.folder] : [];
  return [
    ...(inside === undefined ? [] : roots.map((root) => posix.join(root, inside))),
    path,
    path.replace(OUTPUT_FOLDER, '/src/'),
    path.replace(OUTPUT_FOLDER, '/'),
  ];
}

/** As Node and TypeScript find a file: with or without its extension, by its compiled name, or as a folder. */
function moduleAt(files: Files, path: string): string | undefined {
  const stem = path.replace(/\.[mc]?jsx?$/, '');
  const isSource = (each: string) => files.read(each) !== undefined;
  const withExtensions = (base: string) => EXTENSIONS.map((extension) => `${base}${extension}`);
  const direct = [path, ...withExtensions(stem)].find(isSource);
  if (direct || files.lookUp(path) !== 'folder') return direct;
  const main = nearestJson(files, path, 'package.json');
  const named = main?.folder === path ? main.json.word('main')?.value : undefined;
  const target = resolvePath(path, named ?? 'index');
  return target === path ? undefined : moduleAt(files, target);
}

export type Import =
  | { readonly type: 'local'; readonly source: Trace }
  | { readonly type: 'package' | 'data' }
  /** It is the project's own code, and we do not have it. */
  | { readonly type: 'lost' };

export function resolveImport(specifier: string, { files, path }: Trace): Import {
  if (/\.(json|node|css|ya?ml|html|sql|graphql)$/.test(specifier)) return { type: 'data' };
  if (isBuiltin(specifier)) return { type: 'package' };
  const folder = posix.dirname(path);
  const isRelative = /^\.{0,2}(\/|$)/.test(specifier);
  const aliases = isRelative
    ? [resolvePath(folder, specifier)]
    : aliasesOf(specifier, files, folder);
  const source = aliases.map((each) => sourceOfProgram(files, each)).find(Boolean);
  if (source) return { type: 'local', source };
  if (isRelative) return { type: files.has(`${aliases[0]}.json`) ? 'data' : 'lost' };
  const name = /^(@[^/]*\/)?[^/]*/.exec(specifier)?.[0] ?? specifier;
  const version = nearestJson(files, folder, 'package.json')?.json.word(
    'dependencies',
    name,
  )?.value;
  const isOwn =
    /^([#~]|@\/|src\/)/.test(specifier) || /^(workspace|file|link):/.test(version ?? '');
  return { type: isOwn ? 'lost' : 'package' };
}

/** Where tsconfig's `paths` and `baseUrl`, or package.json's `imports`, send a name. */
function aliasesOf(specifier: string, files: Files, folder: string): string[] {
  const config = nearestJson(files, folder, 'tsconfig.json');
  const manifest = nearestJson(files, folder, 'package.json');
  const baseUrl = config?.json.word('compilerOptions', 'baseUrl')?.value;
  const base = resolvePath(config?.folder ?? folder, baseUrl ?? '.');
  const through = (entries: [string, unknown][] = [], root: string) =>
    entries.flatMap(([pattern, targets]) => {
      const [prefix = '', suffix] = pattern.split('*');
      const matches =
        suffix === undefined
          ? specifier === prefix
          : specifier.startsWith(prefix) && specifier.endsWith(suffix);
      const middle = specifier.slice(prefix.length, specifier.length - (suffix?.length ?? 0));
      return (matches ? [targets].flat() : [])
        .filter((target) => typeof target === 'string')
        .map((target) =>
          resolvePath(
            root,
            target.replace('*', () => middle),
          ),
        );
    });
  return [
    ...through(config?.json.entries('compilerOptions', 'paths'), base),
    ...through(manifest?.json.entries('imports'), manifest?.folder ?? folder),
    ...(baseUrl !== undefined && specifier.includes('/') ? [resolvePath(base, specifier)] : []),
  ];
}
