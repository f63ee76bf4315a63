import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import {
  type Files,
  foldersUpFrom,
  pathBelow,
  resolvePath,
  type Trace,
} from '../../container/files.ts';
import { jsonAt, type JsonFile, nearestJson } from '../../container/json-file.ts';
import { entryOfBundle } from './bundlers.ts';
import { TsConfig } from './tsconfig.ts';

const EXTENSIONS = ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts', '.tsx', '.jsx'];
const DATA = /\.(json|node|css|ya?ml|html|sql|graphql)$/;
const DEPENDENCY_GROUPS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
];
/** Matches the last output folder in a path, since a stage's working folder is often /build. */
const IN_OUTPUT = /^(.*)\/(?:dist|build|lib|out|\.build)\/(.*)$/;

/** Finds a program's source: the file itself, or the TypeScript that a build step made it from. */
export function sourceOfProgram(files: Files, path: string): Trace | undefined {
  const main = jsonAt(files, posix.join(path, 'package.json'))?.word('main')?.value;
  const traces = files.traces(main === undefined ? path : resolvePath(path, main));
  const entry = sourceAmong(traces.flatMap((trace) => entryOfBundle(trace) ?? []));
  const sameNamed = sourceAmong(traces);
  if (!entry || !sameNamed) return entry ?? sameNamed;
  // With two different sources, the answer depends on which build script the image runs.
  return sameNamed.path === entry.path || IN_OUTPUT.test(sameNamed.path) ? entry : undefined;
}

function sourceAmong(traces: readonly Trace[]): Trace | undefined {
  // tsconfig.json is tried first, since compiled output in the repository may be stale.
  return (
    firstFound(traces, compiledFrom) ??
    firstFound(traces, (trace) => [trace.path]) ??
    firstFound(traces, usuallyBuiltFrom)
  );
}

function firstFound(
  traces: readonly Trace[],
  candidatesFor: (trace: Trace) => string[],
): Trace | undefined {
  for (const trace of traces) {
    const path = candidatesFor(trace)
      .flatMap(spellingsOf)
      .find((each) => trace.files.read(each));
    if (path) return { files: trace.files, path };
  }
  return undefined;
}

function compiledFrom({ files, path }: Trace): string[] {
  const config = new TsConfig(files, posix.dirname(path));
  const [folder, outDir] = [config.folder, config.path('outDir')];
  const relative = outDir === undefined ? undefined : pathBelow(path, outDir);
  if (folder === undefined || relative === undefined) return [];
  const roots = [config.path('rootDir') ?? posix.join(folder, 'src'), folder];
  return roots.map((root) => posix.join(root, relative));
}

function usuallyBuiltFrom({ path }: Trace): string[] {
  const [, project, relative] = IN_OUTPUT.exec(path) ?? [];
  if (relative === undefined) return [];
  const { dir, base } = posix.parse(relative);
  // The last is how Nest and Nx lay out the applications of a monorepo.
  return [`src/${relative}`, relative, `${dir}/src/${base}`].map((each) =>
    posix.join('/', project ?? '', each),
  );
}

/** Lists the files that a path may mean: itself, with another extension, or a folder's index. */
function spellingsOf(path: string): string[] {
  const stems = [path.replace(/\.[mc]?jsx?$/, ''), posix.join(path, 'index')];
  const completed = stems.flatMap((stem) => EXTENSIONS.map((extension) => `${stem}${extension}`));
  return DATA.test(path) ? completed : [path, ...completed];
}

/** Returns "@scope/name" for "@scope/name/part". */
export function packageOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

export type Import =
  | { readonly type: 'local'; readonly source: Trace }
  | { readonly type: 'package' | 'data' }
  /** It is the project's own code, and we do not have it. */
  | { readonly type: 'missing' };

export function resolveImport(specifier: string, { files, path }: Trace): Import {
  if (isBuiltin(specifier)) return { type: 'package' };
  const folder = posix.dirname(path);
  const isRelative = /^\.{0,2}(\/|$)/.test(specifier);
  const paths = isRelative ? [resolvePath(folder, specifier)] : aliasesOf(specifier, files, folder);
  for (const each of paths) {
    const source = sourceOfProgram(files, each);
    if (source) return { type: 'local', source };
  }
  const holdsNoCode = (each: string) =>
    ['.json', '.d.ts', '/index.d.ts'].some((ending) => files.has(`${each}${ending}`));
  if (DATA.test(specifier) || paths.some(holdsNoCode)) return { type: 'data' };
  return { type: isRelative || isOwnPackage(specifier, files, folder) ? 'missing' : 'package' };
}

/**
 * Lists where a specifier may lead through tsconfig's `paths` and `baseUrl`, package.json's
 * `imports`, or the usual NODE_PATH.
 */
function aliasesOf(specifier: string, files: Files, folder: string): string[] {
  const config = new TsConfig(files, folder);
  const { aliases } = config;
  const manifest = nearestJson(files, folder, 'package.json');
  const project = manifest?.folder ?? folder;
  const isDependency = dependenciesOf(files, folder).has(packageOf(specifier));
  const roots = isDependency
    ? []
    : [config.path('baseUrl') ?? [], project, posix.join(project, 'src')].flat();
  return [
    ...substitute(specifier, aliases.patterns).map((each) => resolvePath(aliases.folder, each)),
    ...substitute(specifier, manifest?.json.entries('imports') ?? []).map((each) =>
      resolvePath(project, each),
    ),
    // Without a package.json, `redis` is likelier the package than the redis.js that imports it.
    ...(manifest || specifier.includes('/') ? roots : []).map((root) =>
      resolvePath(root, specifier),
    ),
  ];
}

/** The targets of the patterns that match, with their `*` filled in. */
function substitute(specifier: string, patterns: readonly [string, unknown][]): string[] {
  return patterns.flatMap(([pattern, targets]) => {
    const [prefix = '', suffix] = pattern.split('*');
    const matches =
      suffix === undefined
        ? specifier === prefix
        : specifier.startsWith(prefix) && specifier.endsWith(suffix);
    const middle = specifier.slice(prefix.length, specifier.length - (suffix?.length ?? 0));
    return (matches ? [targets].flat() : [])
      .filter((target) => typeof target === 'string')
      .map((target) => target.replace('*', () => middle));
  });
}

/** Whether a specifier is an alias that we could not follow, or a package by the same team. */
function isOwnPackage(specifier: string, files: Files, folder: string): boolean {
  const dependencies = dependenciesOf(files, folder);
  const version = dependencies.get(packageOf(specifier));
  if (/^([#~$]|@\/|src\/)/.test(specifier) || /^(workspace|file|link):/.test(version ?? ''))
    return true;
  const manifest = nearestJson(files, folder, 'package.json')?.json;
  const isAlias = ([alias]: [string, unknown]) => `${specifier}/`.startsWith(`${alias}/`);
  if (manifest?.entries('_moduleAliases').some(isAlias)) return true;
  if (workspacesAround(files, folder).has(packageOf(specifier))) return true;
  const scope = /^@[^/]*/.exec(specifier)?.[0];
  if (!scope || !manifest) return false;
  const isInScope = (name = '') => name.startsWith(`${scope}/`);
  // A package that is not a dependency may still be installed with another of its scope.
  const isFetched = version !== '*' && [...dependencies.keys()].some(isInScope);
  return !isFetched || isInScope(manifest.word('name')?.value);
}

/** Cached, since it is needed for every import of every source file. */
const workspacesByRoot = new WeakMap<JsonFile, Set<string>>();

/** Returns the package names of an npm or yarn monorepo, which look like any other dependency. */
function workspacesAround(files: Files, folder: string): ReadonlySet<string> {
  for (const root of foldersUpFrom(folder)) {
    const json = jsonAt(files, posix.join(root, 'package.json'));
    const patterns = json
      ? [...json.texts('workspaces'), ...json.texts('workspaces', 'packages')]
      : [];
    if (!json || patterns.length === 0) continue;
    return getOrCreate(workspacesByRoot, json, () => {
      const manifests = patterns.flatMap((each) =>
        files.glob(resolvePath(root, `${each}/package.json`)),
      );
      return new Set(manifests.flatMap((path) => jsonAt(files, path)?.word('name')?.value ?? []));
    });
  }
  return new Set();
}

/** Collects dependency versions from each package.json from a folder upward. The nearest wins. */
function dependenciesOf(files: Files, folder: string): Map<string, string> {
  const entries = foldersUpFrom(folder)
    .toReversed()
    .flatMap((each) => jsonAt(files, posix.join(each, 'package.json')) ?? [])
    .flatMap((json) => DEPENDENCY_GROUPS.flatMap((group) => json.entries(group)));
  return new Map(
    entries.map(([name, version]) => [name, typeof version === 'string' ? version : '']),
  );
}
