import { dirname, resolve } from 'node:path';
import { fieldOf } from '../../base/field.ts';
import { isInside, statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { type ProgramOutcome, RENDER_ENV, runProgram } from '../../base/program.ts';
import { SourceFile } from '../../base/source-file.ts';
import type { Unseen } from '../../base/unseen.ts';
import { formatKubeVersion } from '../../kube/versions/version.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { type Deployment, deploymentKeyOf, unitHeadOf } from '../deployment.ts';
import { fileOfSource, resolveTree } from '../helm/chart-tree.ts';
import { chartAt } from '../helm/chart.ts';
import { readHelmOutput } from '../helm/output.ts';
import { chartKey, overlayKey } from '../job-keys.ts';
import type { RenderJob } from '../source.ts';
import { idOf } from './names.ts';
import { NEEDS_NETWORK, NEEDS_VALUES, NEEDS_VARIABLE, type Obstacle } from './obstacle.ts';
import type { HelmfileRun } from './run.ts';

// Only this file starts helmfile. None of helmfile's switches stops every hook, plugin and look-up of a secret,
// so it is never started without --allow-plugins.

export function mayRunProgram({ why }: Obstacle, { options }: LoadContext): boolean {
  if (why === NEEDS_VARIABLE || why === NEEDS_VALUES) return false;
  return options.allowPlugins && (why !== NEEDS_NETWORK || options.allowRemote);
}

/** Makes the job that has helmfile render one release. It gives `unseen` if helmfile is not installed. */
export function programJob(
  run: HelmfileRun,
  deployment: Deployment,
  chartFolder: string,
  unseen: Unseen,
): RenderJob {
  const { name, namespace } = deployment;
  return {
    key: `helmfile ${deploymentKeyOf(deployment, run.path)}`,
    supersedes: [chartKey(chartFolder), overlayKey(chartFolder)],
    progressName: name,
    uses: (path, context) => isInside(context.boundaryOf(dirname(run.path)), path),
    async render(context) {
      const { allowRemote, kubeVersion } = context.options;
      const file = context.nameOf(run.path);
      if (context.draftsAmong(() => true).length > 0)
        throw new InputError('helmfile renders only what is on disk, so no fix can be tried.', {
          file,
        });
      const outcome = await helmfile(run, context, [
        `--selector=name=${name}${namespace ? `,namespace=${namespace}` : ''}`,
        'template',
        '--include-crds',
        `--kube-version=${formatKubeVersion(kubeVersion)}.0`,
        ...(allowRemote ? [] : ['--skip-deps']),
      ]);
      if (outcome.type === 'missing' || lacksVariable(outcome)) {
        context.unseen.push(
          outcome.type === 'missing' ? unseen : NEEDS_VARIABLE.about(name, { file }),
        );
        return [];
      }
      if (outcome.type === 'failed') throw failureOf(run, context);
      const chart = chartAt(chartFolder, context);
      const tree = chart && ignoringBadInput(() => resolveTree(chart, [], context));
      const { objects, problems } = readHelmOutput(
        new SourceFile(file, outcome.output),
        (source) => (tree && !source.includes('..') ? fileOfSource(tree, source) : undefined),
        namespace ?? context.options.namespace,
        context,
      );
      context.problems.push(...problems);
      const head = unitHeadOf(deployment, tree ? chartFolder : run.path, context);
      return [{ ...head, objects, rendering: 'may-vary' }];
    },
  };
}

/**
 * Asks helmfile for the releases of a state that could not be read without it.
 * @param known The releases that were found without it.
 * @returns `undefined` if helmfile is not installed, or lacks a variable.
 */
export async function programJobsOf(
  run: HelmfileRun,
  environment: string,
  known: ReadonlySet<string>,
  context: LoadContext,
): Promise<RenderJob[] | undefined> {
  const outcome = await helmfile(run, context, ['list', '--skip-charts', '--output=json']);
  if (outcome.type === 'missing' || lacksVariable(outcome)) return undefined;
  const file = context.nameOf(run.path);
  const listed =
    outcome.type === 'done' &&
    ignoringBadInput(() => parseSingleDocument(new SourceFile(file, outcome.output)));
  if (!listed) {
    context.problems.push({ message: failureOf(run, context).message, location: { file } });
    return [];
  }
  return listed.items().flatMap((release) => {
    const [name = '', namespace = '', chart = ''] = ['name', 'namespace', 'chart'].map((key) =>
      release.get(key).text(),
    );
    const isOff = ['enabled', 'installed'].some((key) => release.get(key).value === false);
    if (isOff || known.has(idOf(namespace, name))) return [];
    const folder = resolve(dirname(run.path), chart);
    const unseen = NEEDS_NETWORK.about(name, { file });
    if (!statOf(folder) && !/^[./]/.test(chart) && !context.options.allowRemote) {
      context.unseen.push(unseen);
      return [];
    }
    const deployment = {
      id: `helmfile/${idOf(namespace, name)}`,
      name,
      environment,
      namespace: namespace || undefined,
      declaredAt: fieldOf({}, file),
    };
    return programJob(run, deployment, folder, unseen);
  });
}

function helmfile(
  run: HelmfileRun,
  { options }: LoadContext,
  args: string[],
): Promise<ProgramOutcome> {
  if (!options.allowPlugins) throw new Error('helmfile must not run without --allow-plugins.');
  const env = { ...RENDER_ENV, HELMFILE_UPGRADE_NOTICE_DISABLED: 'true' };
  const common = [`--file=${run.path}`, `--environment=${run.environment}`, '--quiet'];
  return runProgram('helmfile', [...common, ...args], { cwd: dirname(run.path), env });
}

/** The pattern is helmfile's own wording. */
function lacksVariable(outcome: ProgramOutcome): boolean {
  return outcome.type === 'failed' && /required env var `\w+` is not set/.test(outcome.reason);
}

/** helmfile's errors hold values, rendered files and what commands printed, so none is repeated. */
function failureOf({ path, environment }: HelmfileRun, context: LoadContext): InputError {
  const file = context.nameOf(path);
  return new InputError(
    `helmfile failed. \`helmfile --file ${file} --environment ${environment} template\` shows why.`,
    { file },
  );
}
