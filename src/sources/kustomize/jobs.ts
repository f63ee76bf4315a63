import { dirname } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import type { LoadContext } from '../context.ts';
import type { FileIndex } from '../file-index.ts';
import type { RenderJob } from '../source.ts';
import { createDocumentReader } from './document-reader.ts';
import {
  type Kustomization,
  Kustomizations,
  namesPath,
  pathsNamedBy,
  withIncluded,
} from './kustomization.ts';
import { renderOverlay } from './render.ts';

const UNUSED_COMPONENTS = new Unseen(
  'not-rendered',
  'Kustomize Components that no overlay here uses',
);

/** Returns a job for each kustomization that no other includes. */
export function jobsForOverlays(
  folders: readonly string[],
  files: FileIndex,
  context: LoadContext,
): RenderJob[] {
  const kustomizations = new Kustomizations(context);
  const overlays = overlaysAmong(
    folders.flatMap((folder) => kustomizations.at(folder) ?? []),
    context,
  );

  const named = new Set(pathsNamedBy(kustomizations.all()));
  // A kustomization that could not be read has been reported, and its files may be patches.
  files.claim((path) => named.has(path) || kustomizations.isUnreadable(dirname(path)));
  for (const { folder } of kustomizations.all()) files.patchFolders.add(folder);

  const read = createDocumentReader(context);
  return overlays.map((overlay) => ({
    key: `kustomize ${overlay.folder}`,
    progressName: context.nameOf(overlay.folder),
    uses: (path) => namesPath(overlay, path),
    render: async (jobContext) => [await renderOverlay(overlay, read, jobContext)],
  }));
}

function overlaysAmong(
  kustomizations: readonly Kustomization[],
  context: LoadContext,
): Kustomization[] {
  const included = new Set(kustomizations.flatMap((each) => withIncluded(each).slice(1)));
  const roots = kustomizations.filter((each) => !included.has(each));
  for (const { folder } of roots.filter(({ isComponent }) => isComponent)) {
    context.unseen.push(UNUSED_COMPONENTS.about(context.nameOf(folder)));
  }
  return roots.filter(({ isComponent }) => !isComponent);
}
