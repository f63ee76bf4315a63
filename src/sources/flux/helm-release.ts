import { join } from 'node:path';
import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { InputError } from '../../base/problem.ts';
import { Unseen } from '../../base/unseen.ts';
import type { Unit } from '../../inventory/unit.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';
import { deployedChartJob } from '../helm/deployed.ts';
import { type Leads, type Surroundings, withChange } from '../source.ts';
import { withCommonMetadata } from './common-metadata.ts';
import { deploymentOf, sha256 } from './deployment-of.ts';
import { doubtsAbout } from './post-build.ts';
import { postRendered } from './post-render.ts';
import { chartOf } from './release-chart.ts';
import { valuesOf } from './release-values.ts';

const LONGEST_RELEASE_NAME = 53;

/** @throws InputError */
export async function followHelmRelease(
  object: KubeObject,
  around: Surroundings,
  context: LoadContext,
): Promise<Leads> {
  const following = { object, around, context };
  const chart = await chartOf(following);
  if (chart instanceof Unseen) return [chart];
  const { folder, valuesFiles } = chart;
  const { layers, unknown } = valuesOf(following);
  const spec = object.field.get('spec');
  const namespace = spec.get('targetNamespace').text() || object.namespace;
  const releaseName = releaseNameOf(object);
  const isNameKnown = !isPlaceholder(releaseName);
  const unknownValues = [
    ...unknown,
    ...doubtsAbout(object),
    ...(isNameKnown ? [] : ['the name of the release']),
  ];
  const inputs = [valuesFiles, layers.map(({ value }) => value), unknownValues];
  const startsWithDefaults = valuesFiles[0] === join(folder, 'values.yaml');
  const job = deployedChartJob(
    folder,
    {
      releaseName: isNameKnown ? releaseName : undefined,
      values: [...valuesFiles.slice(startsWithDefaults ? 1 : 0), ...layers],
      inlineValues: spec.get('values'),
      postRenderers: spec.get('postRenderers'),
      set: [],
      waits: spec.valueAt('install', 'disableWait') !== true,
      ignoresDefaults: valuesFiles.length > 0 && !startsWithDefaults,
    },
    {
      ...deploymentOf(object, around.environment, inputs),
      // The place of a patched spec is its last patch, which many releases may share.
      declaredAt: object.field,
      namespace,
      unknownValues,
    },
    context,
  );
  return [
    withChange(job, async (unit, jobContext) =>
      withCommonMetadata(
        await withPostRenderers(unit, spec.get('postRenderers'), namespace, jobContext),
        spec.get('commonMetadata'),
      ),
    ),
  ];
}

export function releaseNameOf({ field, name }: KubeObject): string {
  const target = field.get('spec', 'targetNamespace').text();
  const full = field.get('spec', 'releaseName').text() || (target ? `${target}-${name}` : name);
  return full.length > LONGEST_RELEASE_NAME
    ? `${full.slice(0, 40)}-${sha256(full).slice(0, 12)}`
    : full;
}

async function withPostRenderers(
  rendered: Unit,
  renderers: Field,
  namespace: string,
  context: LoadContext,
): Promise<Unit> {
  let unit = rendered;
  try {
    for (const renderer of renderers.items())
      unit = await postRendered(unit, renderer.get('kustomize'), namespace, context);
    return unit;
  } catch (error) {
    // A patch may be meant for an object that unknown values or an absent dependency would have given.
    const isIncomplete =
      unit.unknownValues !== undefined ||
      context.unseen.some(({ code }) => code === 'not-rendered');
    if (!(error instanceof InputError) || !isIncomplete) throw error;
    return { ...unit, unknownValues: [...(unit.unknownValues ?? []), 'a post-renderer'] };
  }
}
