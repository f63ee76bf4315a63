import { resolve } from 'node:path';
import type { Field } from '../../base/field.ts';
import { InputError, MissingProgramError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { list } from '../../base/words.ts';
import type { LoadContext } from '../context.ts';
import { declaringPathOf, type Deployment, deploymentKeyOf, unitHeadOf } from '../deployment.ts';
import { chartKey, valuesKey } from '../job-keys.ts';
import { cachePerLoad } from '../load-cache.ts';
import type { RenderJob } from '../source.ts';
import { type ChartTree, containsFile, resolveTree } from './chart-tree.ts';
import { readChart } from './chart.ts';
import { chartJob } from './jobs.ts';
import type { NamedRelease } from './named-release.ts';

const NEEDS_UNKNOWN_VALUES = new Unseen(
  'release-not-followed',
  'Releases that do not render without values that are encrypted or not in the repository',
);

/** How a deployment renders its chart. The user's own `--values` and `--set` come on top. */
export type DeployedRelease = Omit<NamedRelease, 'unitName' | 'namespace'>;

/**
 * Makes the job that renders a chart as it is deployed, in place of the chart with its defaults.
 * @throws InputError
 */
export function deployedChartJob(
  folder: string,
  release: DeployedRelease,
  deployment: Deployment,
  context: LoadContext,
): RenderJob {
  const given = context.options.release;
  const head = unitHeadOf(deployment, folder, context);
  const tree = treeAt(folder, context);
  const job = chartJob(
    tree,
    {
      ...release,
      unitName: head.name,
      isOnlyRelease: true,
      deployedBy: deployment.declaredAt,
      lacksValues: head.unknownValues !== undefined,
      namespace: deployment.namespace,
      values: [...release.values, ...given.values],
      set: [...release.set, ...given.set],
    },
    `helm ${deploymentKeyOf(deployment, folder)}`,
    context,
  );
  const files = release.values.filter((each) => typeof each === 'string');
  return {
    ...job,
    environment: deployment.environment,
    supersedes: [...chartFoldersOf(tree).map(chartKey), ...files.map(valuesKey)],
    declarations: [
      {
        deployment,
        settings: release,
        reads: (path) =>
          containsFile(tree, path) ||
          [...files, ...(release.flags ?? [])].some((each) => each.includes(path)),
      },
    ],
    uses: (path, jobContext) =>
      job.uses(path, jobContext) ||
      path === declaringPathOf(deployment, jobContext) ||
      writersOf(release, deployment).some(
        (each) => resolve(jobContext.options.cwd, each.locate().file.name) === path,
      ),
    settings: () => [
      release.values.map((each) => (typeof each === 'string' ? each : each.value)),
      release.set,
      release.flags,
    ],
    async render(jobContext) {
      try {
        return (await job.render(jobContext)).map((unit) => ({ ...unit, ...head }));
      } catch (error) {
        const isOfChart = error instanceof InputError && !(error instanceof MissingProgramError);
        if (!isOfChart || !head.unknownValues) throw error;
        const subject = `${deployment.name} (${list(head.unknownValues)})`;
        jobContext.unseen.push(
          NEEDS_UNKNOWN_VALUES.about(subject, locationOf(deployment.declaredAt.locate())),
        );
        return [];
      }
    },
  };
}

/** Returns a field of each file that has a part in a release's inline values, such as a base and its patches. */
function writersOf({ values }: DeployedRelease, { declaredAt }: Deployment): Field[] {
  const layers = values.filter((each) => typeof each !== 'string');
  return [...layers, ...(declaredAt.origin.writersOf?.([]) ?? [])];
}

const resolvedOnce = cachePerLoad<ChartTree>();

/** Hundreds of releases may share a chart, which is read once in a load. */
function treeAt(folder: string, context: LoadContext): ChartTree {
  return resolvedOnce(context, folder, () => resolveTree(readChart(folder, context), [], context));
}

/** A dependency from elsewhere in the repository is deployed with its parent, and may not render alone. */
function chartFoldersOf({ chart, vendored, borrowed }: ChartTree): string[] {
  return [chart.folder, ...[...vendored, ...borrowed].flatMap(chartFoldersOf)];
}
