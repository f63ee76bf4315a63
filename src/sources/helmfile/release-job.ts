import { join, resolve } from 'node:path';
import { isMapping, type Mapping } from '../../base/field.ts';
import { describeOutside, statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { redactAddress } from '../../base/redaction/addresses.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import type { LoadContext } from '../context.ts';
import type { Deployment } from '../deployment.ts';
import { deployedFilesJob } from '../files/deployed.ts';
import { isChart } from '../helm/chart.ts';
import { deployedChartJob } from '../helm/deployed.ts';
import { chartKey, overlayKey, valuesKey } from '../job-keys.ts';
import { deployedOverlayJob } from '../kustomize/deployed.ts';
import { KUSTOMIZATION_FILES } from '../kustomize/file-names.ts';
import { locateChart } from '../repositories/locate.ts';
import type { RenderJob } from '../source.ts';
import { walk } from '../walk.ts';
import { isRemote } from './inputs.ts';
import { idOf } from './names.ts';
import { NEEDS_NETWORK, NEEDS_PROGRAM, Obstacle, RUNS_CODE } from './obstacle.ts';
import { withPatches } from './patches.ts';
import { mayRunProgram, programJob } from './program.ts';
import { assignmentsOf, nextValuesOf, setFlagsOf, valuesOf } from './release-values.ts';
import type { Release } from './release.ts';
import type { HelmfileRun } from './run.ts';
import { merged } from './state-values.ts';

const NO_REPOSITORY = new Unseen(
  'release-not-followed',
  'Releases whose chart repository the helmfile does not declare; add it under repositories',
);
const DEPENDENCIES = new Unseen(
  'not-rendered',
  'Dependencies that a helmfile adds to a chart; install helmfile and give --allow-plugins and --allow-remote',
);

/** The values that helmfile applies to a kustomization. */
const KUSTOMIZE_VALUES = ['images', 'namePrefix', 'nameSuffix', 'namespace'];

/**
 * Makes the job that renders a release, or that says why it is not seen.
 * @throws InputError
 */
export async function jobForRelease(
  release: Release,
  run: HelmfileRun,
  environment: string,
  context: LoadContext,
): Promise<RenderJob> {
  const { identity, state, inputs, entry } = release;
  const deployment: Deployment = {
    id: `helmfile/${idOf(identity.Namespace, identity.Name)}`,
    name: identity.Name,
    environment,
    namespace: identity.Namespace || undefined,
    declaredAt: entry,
  };
  const local = resolve(state.folder, identity.Chart);
  let job: RenderJob;
  try {
    job = await ownJob(release, local, deployment, context);
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    const unseen = error.about(identity.Name);
    const isOffline = statOf(local) !== undefined || /^[./]/.test(identity.Chart);
    if (!mayRunProgram(error, context)) job = unseenJob(unseen, deployment);
    else if (isOffline || context.options.allowRemote)
      job = programJob(run, deployment, local, unseen);
    else job = unseenJob(NEEDS_NETWORK.about(unseen.subject, unseen.location), deployment);
  }
  const { supersedes = [] } = job;
  return {
    ...job,
    supersedes: [
      ...supersedes,
      chartKey(local),
      overlayKey(local),
      ...[...inputs.paths].map(valuesKey),
    ],
    uses: (path, jobContext) =>
      inputs.paths.has(path) || state.inputs.paths.has(path) || job.uses(path, jobContext),
  };
}

/** @throws InputError, Obstacle */
async function ownJob(
  release: Release,
  local: string,
  declared: Deployment,
  context: LoadContext,
): Promise<RenderJob> {
  const { identity, inputs, spec, state } = release;
  const location = locationOf(release.entry.locate());
  const hasPostRenderer =
    spec.last('postRenderer') ?? state.spec.last('helmDefaults', 'postRenderer');
  const dependencies = spec.items('dependencies');
  if (context.options.allowPlugins) {
    if (hasPostRenderer) throw new Obstacle(RUNS_CODE, 'a post-renderer', location);
    if (hasPrepareHook(release)) throw new Obstacle(RUNS_CODE, 'a prepare hook', location);
    if (dependencies.length > 0 && context.options.allowRemote)
      throw new Obstacle(NEEDS_NETWORK, 'dependencies', location);
  }
  if (hasPostRenderer) inputs.unknown.add('a post-renderer, which needs --allow-plugins');
  if (hasPrepareHook(release)) inputs.unknown.add('a prepare hook, which needs --allow-plugins');

  const values = valuesOf(release);
  const flags = setFlagsOf(release);
  const patched = withPatches(release);
  const folder = await chartFolderOf(release, local, context);
  if (folder instanceof Unseen) return unseenJob(folder, declared);
  if (dependencies.length > 0) context.unseen.push(DEPENDENCIES.about(identity.Name, location));
  const deployment = { ...declared, unknownValues: [...inputs.unknown] };
  if (isChart(folder)) {
    const versions = (spec.last('apiVersions') ?? state.spec.last('apiVersions'))?.texts() ?? [];
    flags.push(...versions.map((version) => `--api-versions=${version}`));
    const chart = {
      releaseName: identity.Name,
      values,
      inlineValues: nextValuesOf(release),
      set: [],
      flags,
      assignments: assignmentsOf(release),
      // helm's --atomic implies --wait.
      waits: ['wait', 'atomic'].some(
        (key) => (spec.last(key) ?? state.spec.last('helmDefaults', key))?.value === true,
      ),
    };
    return patched(deployedChartJob(folder, chart, deployment, context), deployment);
  }
  if (KUSTOMIZATION_FILES.some((name) => statOf(join(folder, name)))) {
    const all = values
      .flatMap((each) => (typeof each === 'string' ? parseSingleDocument(inputs.read(each)) : each))
      .reduce<Mapping>((sum, { value }) => (isMapping(value) ? merged(sum, value) : sum), {});
    const own = Object.entries(all).filter(([key]) => KUSTOMIZE_VALUES.includes(key));
    const kustomization = { ...Object.fromEntries(own), resources: ['.'] };
    const overlay = { kustomization, isUnrestricted: true };
    return patched(deployedOverlayJob(folder, overlay, deployment, context), deployment);
  }
  const paths = [...walk(folder, context)];
  if (paths.some((path) => path.endsWith('.gotmpl')))
    throw new Obstacle(NEEDS_PROGRAM, 'templated manifests', location);
  const manifests = paths.filter((path) => /\.ya?ml$/.test(path));
  return patched(deployedFilesJob(folder, manifests, deployment), deployment);
}

/** Of all hooks, only these run before a chart is rendered, and so can change it. */
function hasPrepareHook({ spec, state }: Release): boolean {
  return [...spec.items('hooks'), ...state.spec.items('hooks')].some((hook) =>
    hook.get('events').texts().includes('prepare'),
  );
}

async function chartFolderOf(
  release: Release,
  local: string,
  context: LoadContext,
): Promise<string | Unseen> {
  const { identity, inputs, spec, state } = release;
  const { Chart: chart, Name: name } = identity;
  const declaredAt = spec.last('chart') ?? release.entry;
  const location = locationOf(declaredAt.locate());
  const locate = (address: string) => {
    const [, url = '', own = '', tag] = /^(.*)\/([^/:@]+)(?::([^/@]+))?(@.*)?$/.exec(address) ?? [];
    const version = identity.ChartVersion || tag;
    return locateChart({ url, name: own, version, declaredAt }, context);
  };
  if (chart.startsWith('oci://')) return locate(chart);
  if (isRemote(chart)) throw new Obstacle(NEEDS_NETWORK, redactAddress(chart), location);

  const stats = statOf(local);
  if (stats && !inputs.isWithinBounds(local))
    throw new InputError(
      `This chart was not read: it is ${describeOutside(context.boundaryOf(inputs.home))}.`,
      location,
    );
  if (stats?.isDirectory()) return local;
  if (stats) throw new Obstacle(NEEDS_PROGRAM, 'a packed chart', location);

  const [alias = '', ...rest] = chart.split('/');
  const repository = state.spec
    .items('repositories')
    .findLast((each) => each.get('name').text() === alias);
  const url = repository?.get('url').text()?.replace(/\/+$/, '');
  if (url !== undefined && rest.length > 0) {
    const isOci = repository?.get('oci').value === true && !url.startsWith('oci://');
    return locate([isOci ? `oci://${url}` : url, ...rest].join('/'));
  }
  if (rest.length > 0 && !/^\.{0,2}$/.test(alias))
    return NO_REPOSITORY.about(`${name} (${chart})`, location);
  if (hasPrepareHook(release)) throw new Obstacle(RUNS_CODE, 'a prepare hook', location);
  if (inputs.unknown.size > 0 && state.isTemplated)
    throw new Obstacle(NEEDS_PROGRAM, 'a path made of unknown values', location);
  throw new InputError(`The chart of ${name} does not exist. Correct its path.`, location);
}

function unseenJob(unseen: Unseen, { id, environment }: Deployment): RenderJob {
  return {
    key: `unseen ${id} in ${environment}`,
    uses: () => false,
    async render(context) {
      context.unseen.push(unseen);
      return [];
    },
  };
}
