import { resolve } from 'node:path';
import type { Gap, Unit } from '../inventory/unit.ts';
import { unique } from '../source/collections.ts';
import { InputError, type Problem } from '../source/problem.ts';
import { decodeText } from '../source/read-file.ts';
import { SourceFile } from '../source/source-file.ts';
import { LoadContext, type LoadOptions } from './context.ts';
import { discover, type PlainFile } from './discover.ts';
import { unitsOfFiles } from './file-units.ts';
import { readManifestFile } from './manifest-file.ts';

export const STDIN_PATH = '-';
const STDIN_NAME = '<stdin>';

export interface Loaded {
  readonly units: readonly Unit[];
  readonly problems: readonly Problem[];
  readonly gaps: readonly Gap[];
}

/** Turns paths into deployment units. Bad input becomes a problem, and the rest is still loaded. */
export async function load(paths: readonly string[], options: LoadOptions): Promise<Loaded> {
  const context = new LoadContext(options);
  const onDisk = paths
    .filter((path) => path !== STDIN_PATH)
    .map((path) => resolve(options.cwd, path));
  const discovery = await discover(unique(onDisk), context);
  const { chartFolders, overlays, plainFiles } = discovery;

  const { values, set } = options.release;
  if (chartFolders.length === 0 && values.length + set.length > 0) {
    context.problems.push({
      message: '--values and --set are for Helm charts, and none was found.',
    });
  }
  const units = [
    ...(paths.includes(STDIN_PATH) ? await loadStdin(context) : []),
    ...[...plainFiles].flatMap(([root, files]) => loadFiles(root, files, context)),
  ];
  if (chartFolders.length + overlays.length > 0) {
    const { renderAll } = await import('./render-all.ts');
    units.push(...(await renderAll(discovery, context)));
  }
  return { units, problems: context.problems, gaps: context.gaps };
}

function loadFiles(root: string, files: readonly PlainFile[], context: LoadContext): Unit[] {
  const manifests = files.map(({ path, ...traits }) => ({
    path,
    objects: context.attempt(() => readManifestFile(context.read(path), traits, context)) ?? [],
  }));
  const [first, second] = files;
  return unitsOfFiles(first?.isNamed && !second ? first.path : root, manifests, context);
}

async function loadStdin(context: LoadContext): Promise<Unit[]> {
  const { stdin, cwd } = context.options;
  if (!stdin) throw new InputError('The path "-" needs the stdin option.');
  const input = new SourceFile(STDIN_NAME, decodeText(await stdin()));
  const objects = /^# Source: /m.test(input.text)
    ? (await import('./helm/piped.ts')).readPipedRender(input, context)
    : readManifestFile(input, { isNamed: true, mayBePatch: false }, context);
  const path = resolve(cwd, STDIN_NAME);
  return unitsOfFiles(path, [{ path, objects }], context);
}
