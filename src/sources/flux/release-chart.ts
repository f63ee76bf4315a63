import { join } from 'node:path';
import type { Field } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { unseenObject } from '../../kube/objects/object.ts';
import { isChart } from '../helm/chart.ts';
import { type ChartSource, locateChart } from '../repositories/locate.ts';
import { findSource, type Following, fromTop, locateInSource, referenceOf } from './artifact.ts';
import { PLACE_UNKNOWN, RELEASE_NOT_FOLLOWED, SOURCE_ABSENT } from './reasons.ts';
import { scalarTextOf } from './stored-data.ts';

export interface ReleaseChart {
  readonly folder: string;
  /** If there are any, they take the place of the chart's values.yaml. */
  readonly valuesFiles: readonly string[];
}

/**
 * Finds the chart of a HelmRelease on disk.
 * @throws InputError
 */
export async function chartOf(following: Following): Promise<ReleaseChart | Unseen> {
  const { object, around } = following;
  const spec = object.field.get('spec');
  if (!spec.get('chartRef').isSet)
    return chartFrom(spec.get('chart', 'spec'), object.namespace, following);

  const reference = referenceOf(spec.get('chartRef'), object.namespace);
  if (reference.kind === 'ExternalArtifact') {
    const place = await locateInSource(reference, '.', following);
    if (place instanceof Unseen) return place;
    return isChart(place.path)
      ? { folder: place.path, valuesFiles: [] }
      : unseenObject(object, RELEASE_NOT_FOLLOWED);
  }
  const source = findSource(reference, around)?.field.get('spec');
  if (!source) return unseenObject(object, SOURCE_ABSENT);
  if (reference.kind === 'HelmChart') return chartFrom(source, reference.namespace, following);
  const address = scalarTextOf(source.get('url')).replace(/\/$/, '');
  const slash = address.lastIndexOf('/');
  const version = ['semver', 'tag']
    .map((key) => scalarTextOf(source.get('ref', key)))
    .find(Boolean);
  // Without a version, the newest chart would be taken for one that is pinned by its digest.
  if (version === undefined && source.get('ref', 'digest').isSet)
    return unseenObject(object, RELEASE_NOT_FOLLOWED);
  const folder = await publishedChart(
    {
      url: address.slice(0, slash),
      name: address.slice(slash + 1),
      // A tag cannot hold the + of a version, so Helm writes it as _.
      version: version?.replaceAll('_', '+'),
      declaredAt: reference.field,
    },
    following,
  );
  return folder instanceof Unseen ? folder : { folder, valuesFiles: [] };
}

/** @param spec The spec of a HelmChart, or the template for one in a HelmRelease. */
async function chartFrom(
  spec: Field,
  namespace: string,
  following: Following,
): Promise<ReleaseChart | Unseen> {
  const { object, around } = following;
  const name = spec.get('chart').text();
  if (name === undefined || !spec.get('sourceRef').isSet)
    return unseenObject(object, RELEASE_NOT_FOLLOWED);
  const reference = referenceOf(spec.get('sourceRef'), namespace);
  if (reference.kind !== 'HelmRepository') {
    const place = await locateInSource(reference, name, following);
    if (place instanceof Unseen) return place;
    if (!isChart(place.path)) return unseenObject(object, RELEASE_NOT_FOLLOWED);
    return withValuesFiles(place.path, place.top, spec, following);
  }
  const url = findSource(reference, around)?.field.get('spec', 'url').text();
  if (url === undefined) return unseenObject(object, SOURCE_ABSENT);
  const version = scalarTextOf(spec.get('version')) || undefined;
  const folder = await publishedChart(
    { url, name, version, declaredAt: spec.get('chart') },
    following,
  );
  return folder instanceof Unseen ? folder : withValuesFiles(folder, folder, spec, following);
}

async function publishedChart(
  source: ChartSource,
  { object, context }: Following,
): Promise<string | Unseen> {
  return [source.url, source.name, source.version].some(isPlaceholder)
    ? unseenObject(object, PLACE_UNKNOWN)
    : locateChart(source, context);
}

/** @param top The folder that the paths count from: that of a git repository, or of a packaged chart. */
function withValuesFiles(
  folder: string,
  top: string,
  spec: Field,
  { object, context }: Following,
): ReleaseChart | Unseen {
  const named = [spec.get('valuesFile'), ...spec.get('valuesFiles').items()].filter((each) =>
    each.text(),
  );
  if (named.some(({ value }) => isPlaceholder(value))) return unseenObject(object, PLACE_UNKNOWN);
  const valuesFiles = named.flatMap((field) => {
    const path = join(top, fromTop(scalarTextOf(field)));
    if (statOf(path)) {
      // helm opens the file itself, so this is what keeps a link from leading out of the checkout.
      context.readConfined(path, top);
      return [path];
    }
    if (spec.get('ignoreMissingValuesFiles').value === true) return [];
    throw new InputError(
      `Flux cannot build the chart of HelmRelease ${object.name}: ${context.nameOf(path)} does not exist.`,
      locationOf(field.locate()),
    );
  });
  return { folder, valuesFiles };
}
