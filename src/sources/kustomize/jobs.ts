import { dirname } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import type { LoadContext } from '../context.ts';
import type { FileIndex } from '../file-index.ts';
import { chartKey, overlayKey } from '../job-keys.ts';
import type { RenderJob } from '../source.ts';
import { namesDeployers, namesFluxObjects } from './deployers.ts';
import { createDocumentReader } from './document-reader.ts';
import { chartsInflatedBy, isInputOf } from './helm-charts.ts';
import { type Kustomization, Kustomizations, pathsNamedBy, withIncluded } from './kustomization.ts';
import { renderOverlay } from './render.ts';
import { awaitsTestScript } from './test-overlays.ts';

const UNUSED_COMPONENTS = new Unseen(
  'not-rendered',
  'Kustomize Components that no overlay here uses',
);
const INCOMPLETE_TESTS = new Unseen(
  'not-rendered',
  'Overlays of tests that lack a file, which a script may write',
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
    key: overlayKey(overlay.folder),
    mayDeploy: namesDeployers(overlay, context),
    progressName: context.nameOf(overlay.folder),
    supersedes: chartsInflatedBy(overlay).map(chartKey),
    uses: (path) => isInputOf(overlay, path),
    render: async (jobContext) => [
      await renderOverlay(overlay, read, jobContext, {
        isUnrestricted: namesFluxObjects(overlay, jobContext),
      }),
    ],
  }));
}

function overlaysAmong(
  kustomizations: readonly Kustomization[],
  context: LoadContext,
): Kustomization[] {
  // These go first, so that a base which only they include is rendered by itself.
  const complete = kustomizations.filter((each) => {
    if (!awaitsTestScript(each, context)) return true;
    context.unseen.push(INCOMPLETE_TESTS.about(context.nameOf(each.folder)));
    return false;
  });
  const included = new Set(complete.flatMap((each) => withIncluded(each).slice(1)));
  const roots = complete.filter((each) => !included.has(each));
  for (const { folder } of roots.filter(({ isComponent }) => isComponent)) {
    context.unseen.push(UNUSED_COMPONENTS.about(context.nameOf(folder)));
  }
  return roots.filter(({ isComponent }) => !isComponent);
}
