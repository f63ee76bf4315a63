import { join, posix } from 'node:path';
import type { Field } from '../../base/field.ts';
import { LIMITS } from '../../base/limits.ts';
import { objectionToReading, statOf } from '../../base/paths.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { type KubeObject, unseenObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';
import { locateRepository } from '../repositories/locate.ts';
import type { Surroundings } from '../source.ts';
import { PATH_ABSENT, PLACE_UNKNOWN, SOURCE_ABSENT, SOURCE_ASSEMBLED } from './reasons.ts';
import { scalarTextOf } from './stored-data.ts';

/** `flux bootstrap` gives this name to the source and the Kustomization of the repository itself. */
export const BOOTSTRAP_NAME = 'flux-system';

/** The Kustomization or HelmRelease that is being followed. */
export interface Following {
  readonly object: KubeObject;
  readonly around: Surroundings;
  readonly context: LoadContext;
}

export interface SourceReference {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly field: Field;
}

/** A path of a source's artifact, as found on disk. */
export interface ArtifactPath {
  readonly path: string;
  /** The top folder of the checkout. */
  readonly top: string;
  /** The source's `spec.ignore`. */
  readonly ignore: string | undefined;
  /** Whether the artifact also has files that the checkout lacks. */
  readonly isPartial: boolean;
}

export function referenceOf(field: Field, namespace: string): SourceReference {
  return {
    kind: field.get('kind').text() ?? 'GitRepository',
    namespace: field.get('namespace').text() || namespace,
    name: field.get('name').text() ?? '',
    field,
  };
}

export function findSource(
  { kind, namespace, name }: SourceReference,
  around: Surroundings,
): KubeObject | undefined {
  return around.find(`${kind}.source.toolkit.fluxcd.io`, namespace, name);
}

/** Flux joins a path to the top of the artifact in such a way that `..` cannot leave it. */
export function fromTop(path: string): string {
  return posix.join('/', path, '.').slice(1) || '.';
}

/**
 * Finds a file or folder of a source on disk.
 * @throws InputError If a link leads out of the checkout.
 */
export async function locateInSource(
  reference: SourceReference,
  written: string,
  following: Following,
  depth = 0,
): Promise<ArtifactPath | Unseen> {
  const { object, around, context } = following;
  const path = fromTop(written);
  if (isPlaceholder(path)) return unseenObject(object, PLACE_UNKNOWN);
  if (depth > LIMITS.deployRounds) return unseenObject(object, SOURCE_ASSEMBLED);
  const source = findSource(reference, around);
  const copied =
    reference.kind === 'ExternalArtifact'
      ? generatedFrom(reference, path, following)
      : source && includedFrom(source, path);
  if (copied instanceof Unseen) return copied;
  if (copied) return locateInSource(copied.reference, copied.path, following, depth + 1);

  const spec = source?.field.get('spec');
  const url = spec && addressOf(spec);
  if (source ? url === undefined : reference.name !== BOOTSTRAP_NAME)
    return unseenObject(object, SOURCE_ABSENT);
  if (isPlaceholder(url)) return unseenObject(object, PLACE_UNKNOWN);
  const top = await locateRepository(
    {
      url,
      revision: spec && revisionOf(spec.get('ref')),
      paths: [path],
      declaredAt: reference.field,
    },
    context,
  );
  if (top instanceof Unseen) return top;
  const onDisk = join(top, path);
  if (!statOf(onDisk)) return unseenObject(object, PATH_ABSENT);
  const objection = objectionToReading(onDisk, top);
  if (objection)
    throw new InputError(
      `${path} was not read: ${objection}.`,
      locationOf(reference.field.locate()),
    );
  return {
    path: onDisk,
    top,
    ignore: spec?.get('ignore').text(),
    isPartial: (spec?.get('include').items().length ?? 0) > 0,
  };
}

function addressOf(spec: Field): string | undefined {
  const bucket = spec.get('bucketName').text();
  return bucket === undefined
    ? spec.get('url').text()
    : `${scalarTextOf(spec.get('endpoint'))}/${bucket}`;
}

/** The keys are in Flux's order of precedence. */
function revisionOf(ref: Field): string | undefined {
  return ['commit', 'digest', 'name', 'semver', 'tag', 'branch']
    .map((key) => scalarTextOf(ref.get(key)))
    .find(Boolean);
}

interface Copied {
  readonly reference: SourceReference;
  readonly path: string;
}

/** Follows a path that lies in what a GitRepository includes from another. */
function includedFrom({ field, namespace }: KubeObject, path: string): Copied | undefined {
  for (const include of field.get('spec', 'include').items().toReversed()) {
    const reference = referenceOf(include.get('repository'), namespace);
    const to = fromTop(include.get('toPath').text() || reference.name);
    if (path === to || path.startsWith(`${to}/`))
      return { reference, path: (include.get('fromPath').text() ?? '') + path.slice(to.length) };
  }
  return undefined;
}

/** Follows a path of an ArtifactGenerator's output, if that copies folders of one source and keeps their layout. */
function generatedFrom(
  { namespace, name }: SourceReference,
  path: string,
  { object, around }: Following,
): Copied | Unseen {
  const [made] = around
    .ofType('ArtifactGenerator.source.extensions.fluxcd.io')
    .filter((generator) => generator.namespace === namespace)
    .flatMap(({ field }) =>
      field
        .get('spec', 'artifacts')
        .items()
        .filter((artifact) => artifact.get('name').value === name)
        .map((artifact) => ({ artifact, sources: field.get('spec', 'sources').items() })),
    );
  if (!made) return unseenObject(object, SOURCE_ABSENT);
  const places = made.artifact
    .get('copy')
    .items()
    .map((copy) => {
      const from = /^(@[^*?[{]+)\/\*\*$/.exec(scalarTextOf(copy.get('from')))?.[1];
      const to = /^@artifact(\/.*)$/.exec(scalarTextOf(copy.get('to')))?.[1];
      if (from === undefined || to === undefined || copy.get('exclude').isSet) return '';
      return posix.join(from, posix.relative(to, `/${path}`));
    });
  const [alias, ...rest] = new Set(places).size === 1 ? (places[0]?.split('/') ?? []) : [];
  const source = made.sources.find((each) => `@${scalarTextOf(each.get('alias'))}` === alias);
  return source
    ? { reference: referenceOf(source, namespace), path: rest.join('/') }
    : unseenObject(object, SOURCE_ASSEMBLED);
}
