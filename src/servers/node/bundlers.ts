// A bundle need not be named like its entry: ncc calls every one index.js.
import { posix } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { resolvePath, type Trace } from '../../container/files.ts';
import { type JsonFile, nearestJson } from '../../container/json-file.ts';
import { optionValues, splitWords } from '../../container/options.ts';
import type { Word } from '../../container/text.ts';

/** Both paths count from the folder of package.json. */
interface Bundle {
  readonly entry: string;
  readonly output: string;
}

/** Every import of every source file asks. */
const bundlesByManifest = new WeakMap<JsonFile, Bundle[]>();

/** The entry from which the project's `build` script bundles a file, if it does. */
export function entryOfBundle({ files, path }: Trace): Trace | undefined {
  const manifest = nearestJson(files, posix.dirname(path), 'package.json');
  if (!manifest) return undefined;
  const { folder, json } = manifest;
  const bundle = getOrCreate(bundlesByManifest, json, () => bundlesOf(json)).findLast(
    ({ output }) => [path, `${path}.js`].includes(resolvePath(folder, output)),
  );
  return bundle && { files, path: resolvePath(folder, bundle.entry) };
}

/** Other scripts may bundle to the same place, for a laptop or another platform. They count only if `build` names them. */
function bundlesOf(manifest: JsonFile): Bundle[] {
  const bundlesIn = (script: Word | undefined) =>
    commandsOf(script).flatMap((words) => bundleMadeBy(words) ?? []);
  const build = manifest.word('scripts', 'build');
  const named = commandsOf(build)
    .filter(([program]) => /^(npm|yarn|pnpm|run-[sp]|npm-run-all)$/.test(program?.value ?? ''))
    .flatMap((words) => words.map(({ value }) => manifest.word('scripts', value)));
  return [build, ...named].flatMap(bundlesIn);
}

/** Up to the first `cd`, after which paths count from elsewhere. */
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
  // That brings in code which the entry does not import.
  if (words.some(({ value }) => value.startsWith('--inject'))) return undefined;
  const option = (...names: string[]) => optionValues(words, ...names).at(-1)?.value;
  if (runs('ncc')) return `${option('-o', '--out') ?? 'dist'}/index.js`;
  return runs('esbuild') || runs('bun') ? option('--outfile') : undefined;
}
