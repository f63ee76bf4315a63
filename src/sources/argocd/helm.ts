import type { Field } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { deployedChartJob, type DeployedRelease } from '../helm/deployed.ts';
import type { RenderJob } from '../source.ts';
import { withBuildVariables } from './build-variables.ts';
import type { Checkout } from './checkout.ts';
import type { DeclaredSource } from './declared-source.ts';
import { documentsIn } from './embedded-yaml.ts';
import { ValueFiles } from './value-files.ts';

/** helm would read the rest of such a name as a path, and then as further assignments. */
const ENDS_NAME_EARLY = /[=,]|\\$/;

/** @throws InputError */
export async function helmJob(declared: DeclaredSource, checkout: Checkout): Promise<RenderJob> {
  const files = new ValueFiles(declared, checkout);
  const { release, inputs } = await releaseOf(declared, files);
  const unknownValues = [...(declared.deployment.unknownValues ?? []), ...files.unknown];
  const deployment = { ...declared.deployment, unknownValues };
  const job = deployedChartJob(checkout.folder, release, deployment, declared.context);
  const others = new Set([...inputs, ...files.absent]);
  return { ...job, uses: (path, context) => others.has(path) || job.uses(path, context) };
}

/**
 * Returns what Argo CD gives to `helm template`, and the files that `fileParameters` name.
 * @throws InputError
 */
async function releaseOf(
  declared: DeclaredSource,
  files: ValueFiles,
): Promise<{ release: DeployedRelease; inputs: string[] }> {
  const helm = declared.source.get('helm');
  const mayBeMissing = helm.get('ignoreMissingValueFiles').value === true;
  const valueFiles = await files.listed(helm.get('valueFiles').items(), mayBeMissing);
  const fileParameters = new Map<string, string>();
  for (const parameter of helm.get('fileParameters').items()) {
    const path = await files.single(parameter.get('path'));
    if (path !== undefined) fileParameters.set(nameOfFileParameter(parameter), path);
  }
  const assignments = (areStrings: boolean) =>
    helm
      .get('parameters')
      .items()
      .filter((parameter) => parameter.get('name').text())
      .filter((parameter) => (parameter.get('forceString').value === true) === areStrings)
      .map((parameter) => assignmentOf(parameter, declared));
  const release = {
    releaseName: helm.get('releaseName').text() || declared.application.name,
    isAlwaysInstall: true,
    values: [...valueFiles, ...inlineValuesOf(helm)],
    inlineValues: helm.get('values').text() ? undefined : helm.get('valuesObject'),
    set: assignments(false),
    assignments: helm
      .get('parameters')
      .items()
      .map((each) => ({ key: each.get('name').text() ?? '', at: each.get('value') })),
    flags: [
      ...assignments(true).map((assignment) => `--set-string=${assignment}`),
      ...[...fileParameters].map(
        ([name, path]) => `--set-file=${name}=${path.replaceAll(/[\\,=]/g, '\\$&')}`,
      ),
      ...flagsOf(helm),
    ],
  };
  return { release, inputs: [...fileParameters.values()] };
}

/** `valuesObject` replaces `values`. The two are not merged. */
function inlineValuesOf(helm: Field): Field[] {
  const object = helm.get('valuesObject');
  return object.isSet ? [object] : documentsIn(helm.get('values'));
}

/** Argo CD escapes the commas in a value, unless it is a list in braces. */
function assignmentOf(parameter: Field, declared: DeclaredSource): string {
  const value = withBuildVariables(parameter.get('value').scalarAsText() ?? '', declared);
  const isList = value.startsWith('{') && value.endsWith('}');
  return `${parameter.get('name').text()}=${isList ? value : value.replaceAll(/(?<!\\),/g, '\\,')}`;
}

function nameOfFileParameter(parameter: Field): string {
  const name = parameter.get('name').text();
  if (name && !ENDS_NAME_EARLY.test(name)) return name;
  throw new InputError(
    'A file parameter needs the name of one value, with no = or comma in it.',
    locationOf(parameter.get('name').locate()),
  );
}

/** These come after seatrial's own flags, and so replace them. `skipTests` needs none, as no test is applied. */
function flagsOf(helm: Field): string[] {
  const withValue = (flag: string, key: string) => {
    const value = helm.get(key).scalarAsText();
    return value ? [`${flag}=${value}`] : [];
  };
  return [
    ...withValue('--namespace', 'namespace'),
    ...withValue('--kube-version', 'kubeVersion'),
    ...helm
      .get('apiVersions')
      .texts()
      .map((version) => `--api-versions=${version}`),
    ...(helm.get('skipCrds').value === true ? ['--include-crds=false'] : []),
    ...(helm.get('skipSchemaValidation').value === true ? ['--skip-schema-validation'] : []),
  ];
}
