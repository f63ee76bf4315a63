import { join } from 'node:path';
import { type Field, isMapping, type Mapping } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { deployedOverlayJob } from '../kustomize/deployed.ts';
import { KUSTOMIZATION_FILES } from '../kustomize/file-names.ts';
import type { RenderJob } from '../source.ts';
import { withBuildVariables } from './build-variables.ts';
import { type Checkout, confined } from './checkout.ts';
import type { DeclaredSource } from './declared-source.ts';
import { editedKustomization } from './kustomize-edit.ts';
import { settingsFor } from './settings.ts';

const LIFTS_RESTRICTION = /--load[-_]restrictor[= ]+(LoadRestrictionsNone|none)/;

/** @throws InputError */
export function kustomizeJob(declared: DeclaredSource, checkout: Checkout): RenderJob {
  const { application, source, deployment, around, context } = declared;
  const { folder } = checkout;
  const options = source.get('kustomize');
  if (!KUSTOMIZATION_FILES.some((name) => statOf(join(folder, name)))) {
    throw new InputError(
      `Argo CD cannot render Application ${application.name}: ${context.nameOf(folder)} has no kustomization.`,
      locationOf(options.locate()),
    );
  }
  const edits = editsOf(declared, checkout);
  // Without Argo CD's settings, a base that lies outside its folder is taken to be allowed.
  const settings = settingsFor(application, around);
  const isUnrestricted =
    !settings ||
    settings
      .entries()
      .some(
        ([key, value]) =>
          key.startsWith('kustomize.buildOptions') && LIFTS_RESTRICTION.test(value.text() ?? ''),
      );
  return deployedOverlayJob(
    folder,
    {
      kustomization: { ...edits, resources: ['.'] },
      isUnrestricted,
      edit:
        Object.keys(edits).length > 0
          ? (written) => editedKustomization(written, edits)
          : undefined,
    },
    { ...deployment, declaredAt: options.isSet ? options : source },
    context,
  );
}

/** Returns the options of a source as the keys of a kustomization. */
function editsOf(declared: DeclaredSource, { folder, top }: Checkout): Mapping {
  const options = declared.source.get('kustomize');
  const isOn = (key: string) => options.get(key).value === true;
  const expand = (text: string) => withBuildVariables(text, declared);
  const labels = pairsOf(options.get('commonLabels'), expand);
  const isLabelsOnly = isOn('labelWithoutSelector') && Object.keys(labels).length > 0;
  const edits = {
    namePrefix: options.get('namePrefix').text(),
    nameSuffix: options.get('nameSuffix').text(),
    namespace: options.get('namespace').text(),
    images: options.get('images').texts().map(expand).map(imageOf),
    replicas: options
      .get('replicas')
      .items()
      .map((each) => ({ name: each.get('name').value, count: Number(each.get('count').value) })),
    commonLabels: isLabelsOnly ? {} : labels,
    labels: isLabelsOnly
      ? [{ pairs: labels, includeTemplates: isOn('labelIncludeTemplates') }]
      : [],
    commonAnnotations: pairsOf(
      options.get('commonAnnotations'),
      isOn('commonAnnotationsEnvsubst') ? expand : String,
    ),
    patches: options.get('patches').value,
    components: options
      .get('components')
      .items()
      .filter(
        (each) =>
          !isOn('ignoreMissingComponents') ||
          statOf(confined(join(folder, each.text() ?? ''), top, each)),
      )
      .map(({ value }) => value),
  };
  const isEmpty = (value: unknown) =>
    !value || ((isMapping(value) || Array.isArray(value)) && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(edits).filter(([, value]) => !isEmpty(value)));
}

function pairsOf(pairs: Field, expand: (text: string) => string): Mapping {
  return Object.fromEntries(
    pairs.entries().map(([key, value]) => [key, expand(value.scalarAsText() ?? '')]),
  );
}

/** Reads an argument of `kustomize edit set image`: [NAME=]IMAGE[:TAG][@DIGEST]. */
function imageOf(argument: string): Mapping {
  const equals = argument.indexOf('=');
  const [tagged = '', digest] = argument.slice(equals + 1).split('@');
  const colon = tagged.indexOf(':', tagged.lastIndexOf('/') + 1);
  const [image, newTag] =
    colon === -1 ? [tagged] : [tagged.slice(0, colon), tagged.slice(colon + 1)];
  return equals === -1
    ? { name: image, newTag, digest }
    : { name: argument.slice(0, equals), newName: image, newTag, digest };
}
