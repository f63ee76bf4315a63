import { dirname, resolve } from 'node:path';
import { groupBy, unique } from '../../base/collections.ts';
import { folderOf, isInside, isStream, repositoryOf, upFrom } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { decodeText } from '../../base/read-file.ts';
import { SourceFile } from '../../base/source-file.ts';
import type { Unit } from '../../inventory/unit.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';
import { type FileIndex, type FoundFile, STDIN_NAME } from '../file-index.ts';
import { isDockerfile } from '../images/naming.ts';
import type { RenderJob, Source } from '../source.ts';
import { unitsOfFiles } from './file-units.ts';
import { isLargeList, readLargeList } from './large-list.ts';
import { readManifestFile } from './manifest-file.ts';
import type { ManifestFile } from './set-ups.ts';
import { mayBeTemplate, readTemplateFile } from './template-file.ts';

const MANIFEST_EXTENSION = /\.(ya?ml|json)$/i;

/** Plain manifests: standard input, and the files that no other source has claimed. */
export const files: Source = {
  async discover(index, { options }) {
    if (index.hasStdin && !options.stdin)
      throw new InputError('The path "-" needs the stdin option.');
    const onDisk = byRepository(index.all).map((found): RenderJob => {
      const root = commonFolderOf(found);
      return {
        key: `files ${root}`,
        uses: (path) => isInside(root, path),
        render: (context) => loadFiles(found, index, context),
      };
    });
    return index.hasStdin
      ? [{ key: 'stdin', uses: () => false, render: loadStdin }, ...onDisk]
      : onDisk;
  },
};

/** The paths of one repository are read together, as the folder above them would be. */
function byRepository(all: readonly FoundFile[]): FoundFile[][] {
  const byPath = groupBy(all, ({ given }) => given);
  const groups = groupBy(byPath, ([given]) =>
    isStream(given) ? dirname(given) : repositoryOf(folderOf(given)),
  );
  return [...groups.values()].map((group) => group.flatMap(([, found]) => found));
}

/** Returns the innermost folder that holds every path through which the files were found. */
function commonFolderOf(found: readonly FoundFile[]): string {
  const folders = unique(found.map(({ path, given }) => (path === given ? dirname(path) : given)));
  const [first = ''] = folders;
  return (
    [...upFrom(first)].find((outer) => folders.every((each) => isInside(outer, each))) ?? first
  );
}

function isPlain({ path, given }: FoundFile, index: FileIndex): boolean {
  const mayBeManifest =
    MANIFEST_EXTENSION.test(path) || (path === given ? !isDockerfile(path) : mayBeTemplate(path));
  return mayBeManifest && !index.isClaimed(path);
}

async function loadFiles(
  found: readonly FoundFile[],
  index: FileIndex,
  context: LoadContext,
): Promise<Unit[]> {
  const plain = found.filter((file) => isPlain(file, index));
  const manifests: ManifestFile[] = [];
  for (const file of plain)
    manifests.push({ path: file.path, objects: await objectsInFile(file, index, context) });
  const [first, second] = plain;
  const unitPath =
    first && first.path === first.given && !second ? first.path : commonFolderOf(plain);
  return unitsOfFiles(unitPath, manifests, context);
}

async function objectsInFile(
  { path, given }: FoundFile,
  index: FileIndex,
  context: LoadContext,
): Promise<KubeObject[]> {
  const isNamed = path === given;
  const mayBePatch =
    /(?<!dis)patch/i.test(context.nameOf(path).split('/').slice(-2).join()) ||
    index.patchFolders.has(dirname(path));
  if (!isNamed && !MANIFEST_EXTENSION.test(path))
    return readTemplateFile(path, mayBePatch, context);
  if (isLargeList(path)) return context.attempt(() => readLargeList(path, context)) ?? [];
  // The shell's <(helm template …) is a pipe with a name.
  const isPipe = isNamed && isStream(path);
  const file = context.attempt(() => context.read(path));
  if (!file) return [];
  if (isPipe) return objectsInPipe(file, context);
  return readManifestFile(file, { isNamed, mayBePatch }, context);
}

async function loadStdin(context: LoadContext): Promise<Unit[]> {
  const { stdin, cwd } = context.options;
  const input = new SourceFile(STDIN_NAME, stdin ? decodeText(await stdin()) : '');
  const path = resolve(cwd, STDIN_NAME);
  return unitsOfFiles(path, [{ path, objects: await objectsInPipe(input, context) }], context);
}

async function objectsInPipe(input: SourceFile, context: LoadContext): Promise<KubeObject[]> {
  if (input.text.trim() === '') {
    context.problems.push({
      message: 'Nothing came through this pipe. Did the command before it fail?',
      location: { file: input.name },
    });
  }
  return /^# Source: /m.test(input.text)
    ? (await import('../helm/piped.ts')).readPipedRender(input, context)
    : readManifestFile(input, { isNamed: true, mayBePatch: false }, context);
}
