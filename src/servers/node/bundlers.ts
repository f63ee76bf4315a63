// A bundle need not be named like its entry: ncc calls every one index.js.
import { posix } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { resolvePath, type Trace } from '../../container/files.ts';
import { type JsonFile, nearestJson } from '../../container/json-file.ts';
import { optionValues, splitWords } from '../../container/options.ts';
import type { Word } from '../../container/text.ts';

/** Both paths are relative to the folder of package.json. */
interface Bundle {
  readonly entry: string;
  readonly output: string;
}

/** Cached, since it is needed for every import of every source file. */
const bundlesByManifest = new WeakMap<JsonFile, Bundle[]>();

/** Returns the entry file from which the project's `build` script bundles a file, if it does. */
export function entryOfBundle({ files, path }: Trace): Trace | undefined {
  const manifest = nearestJson(files, posix.dirname(path), 'package.json');
  if (!manifest) return undefined;
  const { folder, json } = manifest;
  const bundle = getOrCreate(bundlesByManifest, json, () => bundlesOf(json)).findLast(
    ({ output }) => [path, `${path}.js`].includes(resolvePath(folder, output)),
  );
  return bundle && { files, path: resolvePath(folder, bundle.entry) };
}

/**
 * Reads only `build` and the scripts that it names. Others may bundle to the same place for a
 * laptop or another platform.
 */
function bundlesOf(manifest: JsonFile): Bundle[] {
  const build = manifest.word('scripts', 'build');
  const named = commandsOf(build)
    .filter(([program]) => /^(npm|yarn|pnpm|run-[sp]|npm-run-all)$/.test(program?.value ?? ''))
    .flatMap((words) => words.map(({ value }) => manifest.word('scripts', value)));
  return [build, ...named].flatMap(commandsOf).flatMap((words) => bundleMadeBy(words) ?? []);
}

/** Returns the commands before the first `cd`, after which paths are relative to another folder. */
function commandsOf(script: Word | undefined): Word[][] {
  if (!script) return [];
  const [here = ''] = script.value.split(/\bcd\s/);
  return here.split(/[&|;]/).map((value) => splitWords({ value, at: script.at }));
}

function bundleMadeBy(words: readonly Word[]): Bundle | undefined {
  const output = outputOf(words);
  const [entry, ...others] = words
    .map(({ value }) => value)
    .filter((value) => !value.startsWith('-') && /\.[mc]?[jt]sx?$/.test(value) && value !== output);
  return output && entry && others.length === 0 ? { entry, output } : undefined;
}

function outputOf(words: readonly Word[]): string | undefined {
  const runs = (program: string) => words.some(({ value }) => value === program);
  // `--inject` brings in code that the entry does not import.
  if (words.some(({ value }) => value.startsWith('--inject'))) return undefined;
  const option = (...names: string[]) => optionValues(words, ...names).at(-1)?.value;
  if (runs('ncc')) return `${option('-o', '--out') ?? 'dist'}/index.js`;
  return runs('esbuild') || runs('bun') ? option('--outfile') : undefined;
}
