import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { childOf, type Field, isMapping, type Mapping } from '../../base/field.ts';
import { InputError, MissingProgramError } from '../../base/problem.ts';
import { type ProgramOutcome, RENDER_ENV, runProgram } from '../../base/program.ts';
import { locationOf, SourceFile } from '../../base/source-file.ts';
import { withTemporaryFolder } from '../../base/temporary-folder.ts';
import type { Unit } from '../../inventory/unit.ts';
import { parseSingleDocument, splitDocuments } from '../../yaml/split-documents.ts';
import type { LoadContext } from '../context.ts';
import { cachePerLoad } from '../load-cache.ts';
import { CORRECT_OR_EXCLUDE, readRendered } from '../rendered.ts';
import { missingPathIn, rootCauseIn } from './complaint.ts';
import { stagedIfChanged } from './copy.ts';
import type { DocumentReader } from './document-reader.ts';
import { type Kustomization, namesPath, withIncluded } from './kustomization.ts';
import { OfflineOverlay } from './offline.ts';
import { OverlayOrigin } from './overlay-origin.ts';

const ORIGIN_ANNOTATION = 'config.kubernetes.io/origin';
const PLUGIN_FLAGS = ['--enable-alpha-plugins', '--enable-helm'];
/** The message names no overlay, so that a broken base is reported once for all its overlays. */
const DOES_NOT_RENDER = 'This kustomization does not render';

/** How a controller builds an overlay, where that differs from `kustomize build`. */
export interface BuildOptions {
  /** The namespace of objects that name none. */
  readonly namespace?: string | undefined;
  /** Whether a kustomization may name files outside its folder. They must still be in the repository. */
  readonly isUnrestricted?: boolean;
  /**
   * Changes the folder's own kustomization, for a controller that adds no layer on top. The generated
   * kustomization then only says which files the change names, and where it is written.
   */
  readonly edit?: ((kustomization: Field) => Mapping) | undefined;
}

/** @throws InputError */
export async function renderOverlay(
  written: Kustomization,
  readFile: DocumentReader,
  context: LoadContext,
  { namespace = context.options.namespace, isUnrestricted = false, edit }: BuildOptions = {},
): Promise<Unit> {
  const name = context.nameOf(written.folder);
  const [refusal] = withIncluded(written).flatMap((each) => each.refusal ?? []);
  if (refusal) throw refusal;
  const offline = new OfflineOverlay(context);
  const overlay = await offline.rewrite(written);
  const { missing, unknownValues, renders } = offline;
  const notSeen = { name, objects: [], notFollowed: missing };
  if (offline.isUnbuildable) return notSeen;
  const read: DocumentReader = (source) =>
    (typeof source === 'string' && renders.get(source)) || readFile(source);

  // An edit that names a remote file must not reach kustomize, which would download it.
  const edited =
    edit && written.remotes.length === 0 ? editedBase(overlay, edit, offline, context) : undefined;
  const texts = [
    ...context.draftsAmong((path) => namesPath(overlay, path)),
    ...offline.texts,
    ...(edited ? [edited] : []),
  ];
  const wrapperAround = (folder: string) =>
    edited ? { resources: [folder] } : wrapperOf(overlay, folder);
  const { outcome, resourcePath, copy } = await builtOnce(
    context,
    JSON.stringify([overlay.folder, wrapperAround('.'), texts, isUnrestricted]),
    () =>
      buildWrapped(overlay, texts, wrapperAround, (folder) =>
        build(folder, context, isUnrestricted),
      ),
  );
  // A patch for an object of a missing base makes kustomize fail.
  if (outcome.type === 'failed' && missing.length > 0) return notSeen;
  if (outcome.type !== 'done') {
    const isBuiltAsWritten = offline.texts.size === 0 && !overlay.isGenerated;
    throw await failureOf(overlay, outcome, copy, context, isBuiltAsWritten, isUnrestricted);
  }

  const originOf = (value: unknown) => {
    const origin = takeOrigin(value);
    const basePath = origin && resolve(overlay.folder, relative(resourcePath, origin));
    return new OverlayOrigin(overlay, basePath, value, read);
  };
  const objects = splitDocuments(new SourceFile(name, outcome.output)).flatMap((document) =>
    readRendered(document, originOf, namespace, context.problems),
  );
  return {
    name,
    objects,
    rendering: renders.size > 0 ? 'may-vary' : 'repeatable',
    overlayFile: `${name}/kustomization.yaml`,
    notFollowed: missing,
    unknownValues: unknownValues.length > 0 ? unknownValues : undefined,
  };
}

interface Build {
  readonly outcome: ProgramOutcome;
  /** The overlay's folder as kustomize saw it, from which it counts the origins. */
  readonly resourcePath: string;
  /** Where the files were staged, which kustomize's errors may name. */
  readonly copy: string;
}

/** Many clusters deploy the same folder in the same way, which is built once in a load. */
const builtOnce = cachePerLoad<Promise<Build>>();

/** Only a kustomization can ask for origins, so one of ours wraps the user's. */
function buildWrapped(
  overlay: Kustomization,
  texts: readonly (readonly [path: string, text: string])[],
  wrapperAround: (folder: string) => Mapping,
  run: (folder: string) => Promise<ProgramOutcome>,
): Promise<Build> {
  return withTemporaryFolder(async (temporary) => {
    const wrapper = join(realpathSync(temporary), 'wrapper');
    mkdirSync(wrapper);
    const copy = join(realpathSync(temporary), 'staged');
    const resourcePath = relative(wrapper, realpathSync(stagedIfChanged(overlay, texts, copy)));
    const wrapping = { ...wrapperAround(resourcePath), buildMetadata: ['originAnnotations'] };
    writeFileSync(join(wrapper, 'kustomization.yaml'), JSON.stringify(wrapping));
    return { outcome: await run(wrapper), resourcePath, copy };
  });
}

function editedBase(
  { bases }: Kustomization,
  edit: (kustomization: Field) => Mapping,
  offline: OfflineOverlay,
  context: LoadContext,
): [path: string, text: string] | undefined {
  const [path] = bases[0]?.paths.keys() ?? [];
  if (path === undefined) return undefined;
  const staged = offline.texts.get(path);
  const file = staged === undefined ? context.readConfined(path) : new SourceFile(path, staged);
  return [path, JSON.stringify(edit(parseSingleDocument(file)))];
}

function wrapperOf({ isGenerated, root }: Kustomization, folder: string): Mapping {
  if (!isGenerated || !isMapping(root.value)) return { resources: [folder] };
  const moved = (key: string) =>
    root
      .get(key)
      .texts()
      .map((path) => join(folder, path));
  return { ...root.value, resources: moved('resources'), components: moved('components') };
}

async function build(
  folder: string,
  { options }: LoadContext,
  isUnrestricted = false,
): Promise<ProgramOutcome> {
  const flags = [
    ...(options.allowPlugins ? PLUGIN_FLAGS : []),
    ...(isUnrestricted ? ['--load-restrictor=LoadRestrictionsNone'] : []),
  ];
  const execFlags = options.allowPlugins ? ['--enable-exec'] : [];
  const settings = { cwd: options.cwd, env: RENDER_ENV };
  const args = ['build', ...flags, ...execFlags, folder];
  const outcome = await runProgram('kustomize', args, settings);
  return outcome.type === 'missing'
    ? runProgram('kubectl', ['kustomize', ...flags, folder], settings)
    : outcome;
}

async function failureOf(
  overlay: Kustomization,
  outcome: ProgramOutcome,
  copy: string,
  context: LoadContext,
  isBuiltAsWritten: boolean,
  isUnrestricted: boolean,
): Promise<InputError> {
  const location = { file: overlay.root.locate().file.name };
  if (outcome.type !== 'failed') {
    return new MissingProgramError(
      'kustomize or kubectl is needed to render this, and neither is on PATH. Install one, or pipe a render to `seatrial check -`.',
      location,
    );
  }
  // Build again without our wrapper, so that kustomize's error is about the user's files.
  const direct =
    outcome.isPastLimit || !isBuiltAsWritten
      ? outcome
      : await build(overlay.folder, context, isUnrestricted);
  // The files on disk render, so their drafts are what fails, and the user has nothing to correct.
  if (direct.type === 'done' && outcome.reason.includes(copy)) {
    const complaint = complaintAbout(outcome.reason.replaceAll(copy, ''), context);
    return new InputError(`${DOES_NOT_RENDER}: ${complaint}.`, location);
  }
  const reason = (direct.type === 'failed' ? direct : outcome).reason.replaceAll(copy, '');
  const missing = missingPathIn(reason);
  if (missing !== undefined) return missingFrom(overlay, missing, context);
  const complaint = complaintAbout(reason, context);
  const remedy = /--enable-|external plugins disabled/.test(complaint)
    ? 'If you trust it, --allow-plugins lets it run its plugins.'
    : CORRECT_OR_EXCLUDE;
  return new InputError(`${DOES_NOT_RENDER}: ${complaint}. ${remedy}`, location);
}

function complaintAbout(reason: string, { options }: LoadContext): string {
  return rootCauseIn(reason.replaceAll(`${options.cwd}/`, ''));
}

function missingFrom(overlay: Kustomization, path: string, context: LoadContext): InputError {
  const { name: file } = overlay.root.locate().file;
  const [reference] = withIncluded(overlay).flatMap(({ paths }) => paths.get(path) ?? []);
  const named = reference ? locationOf(reference.locate()) : { file };
  const isOwn = named.file === file;
  const subject = `${context.nameOf(path)}${isOwn ? '' : `, which ${named.file} names,`}`;
  return new InputError(
    `${DOES_NOT_RENDER}: ${subject} does not exist. ${CORRECT_OR_EXCLUDE}`,
    isOwn ? named : { file },
  );
}

/** Removes the annotation that our wrapper asked for, and returns the local file that it names. */
function takeOrigin(value: unknown): string | undefined {
  const annotations = childOf(childOf(value, 'metadata'), 'annotations');
  const text = childOf(annotations, ORIGIN_ANNOTATION);
  if (!isMapping(annotations) || typeof text !== 'string') return undefined;
  delete annotations[ORIGIN_ANNOTATION];
  const origin = parseSingleDocument(new SourceFile('', text));
  return origin.get('repo').isSet ? undefined : origin.get('path').text();
}
