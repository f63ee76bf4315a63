import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { childOf, Field, isMapping, type Key, type Origin } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { RENDER_ENV, runProgram } from '../../base/program.ts';
import { locationOf, SourceFile } from '../../base/source-file.ts';
import { withTemporaryFolder } from '../../base/temporary-folder.ts';
import type { Unit } from '../../inventory/unit.ts';
import { annotationOf, identityOf, type KubeObject } from '../../kube/objects/object.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';
import type { LoadContext } from '../context.ts';
import { rootCauseIn } from '../kustomize/complaint.ts';
import { createDocumentReader } from '../kustomize/document-reader.ts';
import { Kustomizations } from '../kustomize/kustomization.ts';
import { writesOf } from '../kustomize/patches.ts';
import { readRendered } from '../rendered.ts';
import { PatchedOrigin } from './patched-origin.ts';
import { imagesOf, patchesOf } from './patches.ts';

/** This annotation leads from each object of kustomize's output back to the one that the chart gave. */
const INDEX = 'seatrial.dev/index';

/**
 * Applies the `kustomize` of one post-renderer to a release.
 * @throws InputError
 */
export async function postRendered(
  unit: Unit,
  renderer: Field,
  namespace: string,
  context: LoadContext,
): Promise<Unit> {
  const settings = { patches: patchesOf(renderer), images: imagesOf(renderer) };
  // Helm 3 gives a post-renderer no hooks, and kustomize takes each object only once.
  const given = [
    ...new Map(
      unit.objects
        .filter(({ field }) => !annotationOf(field, 'helm.sh/hook').isSet)
        .flatMap((object) => (identityOf(object) ? [[identityOf(object), object] as const] : [])),
    ).values(),
  ];
  if (given.length === 0 || settings.patches.length + settings.images.length === 0) return unit;
  const output = await kustomized(given, settings, renderer, context);

  const root = new Field(settings, { locate: (path) => renderer.get(...path).locate() });
  const layer = new Kustomizations(context).generated(context.options.cwd, root);
  const read = createDocumentReader(context);
  const originOf = (rendered: unknown): Origin => {
    const before = given[takeIndex(rendered)];
    if (!before) return root.origin;
    if (isDeepStrictEqual(rendered, before.field.value)) return before.field.origin;
    const subject = { kind: before.kind, names: [before.name], rendered };
    const patchWriting = (path: readonly Key[]) =>
      writesOf(layer, subject, path, read).at(-1) ?? renderer;
    return new PatchedOrigin(before.field, rendered, patchWriting);
  };
  const patched = splitDocuments(new SourceFile(unit.name, output)).flatMap((document) =>
    readRendered(document, originOf, namespace, context.problems),
  );
  const replaced = new Set(given);
  return { ...unit, objects: [...patched, ...unit.objects.filter((each) => !replaced.has(each))] };
}

function kustomized(
  objects: readonly KubeObject[],
  settings: object,
  renderer: Field,
  { options: { cwd } }: LoadContext,
): Promise<string> {
  return withTemporaryFolder(async (folder) => {
    writeFileSync(join(folder, 'release.yaml'), objects.map(numbered).join(''));
    const kustomization = { ...settings, resources: ['release.yaml'] };
    writeFileSync(join(folder, 'kustomization.yaml'), JSON.stringify(kustomization));
    let outcome = await runProgram('kustomize', ['build', folder], { cwd, env: RENDER_ENV });
    if (outcome.type === 'missing')
      outcome = await runProgram('kubectl', ['kustomize', folder], { cwd, env: RENDER_ENV });
    if (outcome.type === 'done') return outcome.output;
    throw new InputError(
      outcome.type === 'missing'
        ? 'kustomize or kubectl is needed for this post-renderer, and neither is on PATH. Install one.'
        : `This post-renderer fails: ${rootCauseIn(outcome.reason.replaceAll(`${folder}/`, ''))}.`,
      locationOf(renderer.locate()),
    );
  });
}

function numbered({ field }: KubeObject, index: number): string {
  const at = (...path: string[]) => {
    const value = field.valueAt(...path);
    return isMapping(value) ? value : {};
  };
  const annotations = { ...at('metadata', 'annotations'), [INDEX]: String(index) };
  return `---\n${JSON.stringify({ ...at(), metadata: { ...at('metadata'), annotations } })}\n`;
}

/** Removes our annotation, and returns its number, or -1 if a patch has removed it. */
function takeIndex(rendered: unknown): number {
  const metadata = childOf(rendered, 'metadata');
  const annotations = childOf(metadata, 'annotations');
  if (!isMapping(metadata) || !isMapping(annotations)) return -1;
  const index = Number(annotations[INDEX] ?? -1);
  delete annotations[INDEX];
  if (Object.keys(annotations).length === 0) delete metadata.annotations;
  return index;
}
