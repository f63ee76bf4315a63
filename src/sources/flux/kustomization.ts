import { join, relative } from 'node:path';
import { type Field, fieldOf, type Mapping } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { Unseen } from '../../base/unseen.ts';
import { type KubeObject, unseenObject } from '../../kube/objects/object.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { type Deployment, unitHeadOf } from '../deployment.ts';
import { deployedFilesJob } from '../files/deployed.ts';
import { deployedOverlayJob } from '../kustomize/deployed.ts';
import { type Leads, type RenderJob, type Surroundings, withChange } from '../source.ts';
import {
  type ArtifactPath,
  BOOTSTRAP_NAME,
  fromTop,
  locateInSource,
  referenceOf,
} from './artifact.ts';
import { withCommonMetadata } from './common-metadata.ts';
import { deploymentOf } from './deployment-of.ts';
import { imagesOf, patchesOf } from './patches.ts';
import { doubtsAbout, substituted, variablesOf } from './post-build.ts';
import { PATH_ABSENT, SOURCE_ASSEMBLED } from './reasons.ts';
import { kustomizationFileIn, scanManifests } from './scan.ts';

/** @throws InputError */
export async function followKustomization(
  object: KubeObject,
  around: Surroundings,
  context: LoadContext,
): Promise<Leads> {
  const spec = object.field.get('spec');
  const path = spec.get('path').text() ?? '';
  const source = referenceOf(spec.get('sourceRef'), object.namespace);
  const place = await locateInSource(source, path, { object, around, context });
  if (place instanceof Unseen) return [place];
  if (!statOf(place.path)?.isDirectory()) return [unseenObject(object, PATH_ABSENT)];

  const variables = variablesOf(object, around);
  const inputs = [[...variables.byName], variables.isOpen];
  const deployment: Deployment = {
    ...deploymentOf(object, environmentOf(object, path, around), inputs),
    namespace: spec.get('targetNamespace').text() || undefined,
    unknownValues: doubtsAbout(object),
  };
  // A Kustomization that applies itself has already been followed from the file that it is in.
  if (unitHeadOf(deployment, place.path, context).name === around.unit.name) return [];

  const namespace = deployment.namespace ?? context.options.namespace;
  const job = withChange(buildJob(place, deployment, context), (unit) =>
    withCommonMetadata(substituted(unit, variables, namespace), spec.get('commonMetadata')),
  );
  return [place.isPartial ? unseenIfFailing(job, unseenObject(object, SOURCE_ASSEMBLED)) : job];
}

/** Clusters that are bootstrapped from `clusters/prod/east` and `clusters/prod/west` are two environments. */
function environmentOf({ name }: KubeObject, path: string, around: Surroundings): string {
  const { unit, environment } = around;
  if (name !== BOOTSTRAP_NAME || unit.environment !== undefined) return environment;
  const parts = fromTop(path)
    .split('/')
    .filter((part) => part !== BOOTSTRAP_NAME);
  // The folder of Flux's own manifests says nothing about the cluster.
  if (environment === BOOTSTRAP_NAME) return parts.findLast((part) => part !== '.') ?? 'default';
  return parts.includes(environment)
    ? parts.slice(parts.indexOf(environment)).join('/')
    : environment;
}

function buildJob(place: ArtifactPath, deployment: Deployment, context: LoadContext): RenderJob {
  const folder = place.path;
  const ownFile = kustomizationFileIn(folder);
  const own =
    ownFile === undefined
      ? undefined
      : ignoringBadInput(() => parseSingleDocument(context.readConfined(ownFile, place.top)));
  const additions = additionsOf(deployment.declaredAt, folder, own ?? fieldOf({}));
  const { files, overlays } =
    ownFile === undefined ? scanManifests(place, context) : { files: [], overlays: [folder] };
  if (overlays.length === 0 && (files.length === 0 || Object.keys(additions).length === 0))
    return deployedFilesJob(folder, files, deployment);
  const resources = [...files, ...overlays].map((each) => `./${relative(folder, each)}`);
  const kustomization = { ...additions, resources: ownFile === undefined ? resources : ['.'] };
  return deployedOverlayJob(folder, { kustomization, isUnrestricted: true }, deployment, context);
}

/**
 * Returns what Flux adds to the folder's kustomization. Flux edits that file, and we put a layer over
 * it, so this also repeats what would have come after the additions.
 */
function additionsOf(spec: Field, folder: string, own: Field): Mapping {
  const mayLack = spec.get('ignoreMissingComponents').value === true;
  const patches = patchesOf(spec);
  const renamed = new Map(imagesOf(own).map(({ name, newName }) => [name, newName]));
  const affix = (key: string) =>
    spec.get(key).value === own.get(key).value ? undefined : spec.get(key).text();
  const additions = {
    namespace: spec.get('targetNamespace').text(),
    namePrefix: affix('namePrefix'),
    nameSuffix: affix('nameSuffix'),
    patches,
    replicas:
      patches.length > 0
        ? own
            .get('replicas')
            .items()
            .map(({ value }) => value)
        : [],
    components: spec
      .get('components')
      .texts()
      .filter((path) => !mayLack || statOf(join(folder, path))),
    images: imagesOf(spec).map((image) => ({
      ...image,
      name: renamed.get(image.name) ?? image.name,
    })),
  };
  return Object.fromEntries(Object.entries(additions).filter(([, value]) => value?.length));
}

function unseenIfFailing(job: RenderJob, why: Unseen): RenderJob {
  return {
    ...job,
    async render(context) {
      try {
        return await job.render(context);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        context.unseen.push(why);
        return [];
      }
    },
  };
}
