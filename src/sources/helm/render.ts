import { join } from 'node:path';
import { InputError, MissingProgramError } from '../../base/problem.ts';
import { Unseen } from '../../base/unseen.ts';
import { regeneratedBetween } from '../../inventory/chart-release.ts';
import type { Unit } from '../../inventory/unit.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { isRemoved, lifeOf } from '../../kube/versions/api-versions.ts';
import { LoadContext } from '../context.ts';
import { withScratch } from '../scratch.ts';
import {
  LacksDependencies,
  leftOutOf,
  notRenderedWithout,
  withRemoteDependencies,
} from './absent-dependencies.ts';
import { type ChartTree, fileOfSource } from './chart-tree.ts';
import { CHART_FILE } from './chart.ts';
import { STAND_IN } from './copy.ts';
import { ReleaseContext } from './elsewhere.ts';
import { callsLookup, generatesIn } from './generated.ts';
import { DEFAULT_RELEASE_NAME, type NamedRelease } from './named-release.ts';
import type { HelmOutput } from './output.ts';
import { PreparedChart, type Rewrites } from './prepared-chart.ts';
import { PRINTED_BY_TEMPLATES } from './printed-by.ts';
import { reportRefused } from './refused-documents.ts';
import { type HelmRun, renderOnce, runHelm, unlessChartRefuses, valuesFileOf } from './run-helm.ts';
import { mayDifferByRelease } from './second-release.ts';
import { switchedOffIn } from './switched-off.ts';
import type { RenderedFor } from './template-origin.ts';
import { asksAboutRevision, asksAboutUpgrade, objectsOverLifetime } from './upgrade.ts';
import { ReleaseValues } from './values/release-values.ts';

const SECOND_RELEASE_NAME = 'second-copy';
const UNSAFE_PATHS = new Unseen(
  'left-out',
  'Pipes, and links that loop or leave the repository, which charts were rendered without',
);
const SCHEMAS = new Unseen(
  'left-out',
  'Schemas of values that refer to other files or do not parse, which charts were rendered without',
);
const NO_UPGRADE = new Unseen(
  'not-rendered',
  'Upgrades of charts that render only as an install without a cluster',
);

/**
 * Returns an `Unseen` for a chart that does not render without a dependency that lies elsewhere.
 * @throws InputError
 */
export async function renderChart(
  onDisk: ChartTree,
  release: NamedRelease,
  context: LoadContext,
): Promise<Unit | Unseen> {
  const tree = await withRemoteDependencies(onDisk, context);
  const own = new ReleaseContext(context, tree, release.deployedBy);
  try {
    const unit = await renderUnlessLacking(tree, release, own);
    return unit instanceof Unseen ? own.unseenAtHome(unit) : unit;
  } catch (error) {
    if (!(error instanceof InputError) || !error.location) throw error;
    const SameError = error instanceof MissingProgramError ? MissingProgramError : InputError;
    throw new SameError(error.message, own.atHome(error.location));
  } finally {
    own.handOver();
  }
}

async function renderUnlessLacking(
  tree: ChartTree,
  release: NamedRelease,
  context: ReleaseContext,
): Promise<Unit | Unseen> {
  try {
    return await renderTree(tree, release, context);
  } catch (error) {
    if (!(error instanceof LacksDependencies)) throw error;
    const [first, ...others] = notRenderedWithout(tree, context);
    if (!first) throw error;
    context.unseen.push(...others);
    return first;
  }
}

function renderTree(tree: ChartTree, given: NamedRelease, context: ReleaseContext): Promise<Unit> {
  const { kubeVersion, secondRelease } = context.options;
  return withScratch(context.options, async (scratch) => {
    const chart = PreparedChart.of(tree, scratch, context);
    const values = given.values.map((each) => valuesFileOf(each, scratch, context));
    let rewrites: Rewrites = { ignoresDefaults: given.ignoresDefaults ?? false };
    const renderedFor: RenderedFor = {
      values: new ReleaseValues(given, chart),
      standInFor: (source) =>
        context.isElsewhere(fileOfSource(tree, source)) ? context.declaredAt : undefined,
      name: `${tree.chart.folder} ${given.unitName}`,
      renderWith: (changed) => renderOnce(tree, given, changed, rewrites, context),
    };
    const release = { ...given, values, renderedFor };
    const render = (variation: Partial<HelmRun> = {}) =>
      runHelm(chart, chart.folderWith(rewrites), { ...release, ...variation }, context);

    const { paths, schemas } = chart.unsafe;
    context.unseen.push(
      ...paths.map((path) => UNSAFE_PATHS.about(context.nameOf(path))),
      ...schemas.map((path) => SCHEMAS.about(context.nameOf(path))),
    );
    let output = await render().catch((error: unknown) => {
      if (!given.lacksValues || !(error instanceof InputError)) throw error;
      rewrites = { ...rewrites, omitsSecrets: true };
      return render();
    });
    const usesRemovedApi = output.objects
      .map(lifeOf)
      .some((life) => life && isRemoved(life, kubeVersion));
    if (usesRemovedApi && chart.asksForUnservedApi()) {
      rewrites = { ...rewrites, deniesApis: true };
      output = await render();
    }

    reportRefused(output.problems, tree, context);
    const location = { file: context.nameOf(join(tree.chart.folder, CHART_FILE)) };
    const standIns = output.objects.filter(isStandIn).map(({ name }) => name);
    context.unseen.push(...leftOutOf(tree, standIns, context));
    const { templates } = chart;
    let second: HelmOutput | undefined;
    if (secondRelease && !given.isOnlyRelease) {
      // A name can also get into the output in ways that the templates do not show.
      const mayDiffer =
        mayDifferByRelease(templates) ||
        output.text.includes(given.releaseName ?? DEFAULT_RELEASE_NAME);
      second = mayDiffer
        ? await render({ releaseName: SECOND_RELEASE_NAME }).catch(unlessChartRefuses)
        : output;
    }

    let upgrade: HelmOutput | undefined;
    if (!given.isAlwaysInstall && asksAboutUpgrade(templates)) {
      rewrites = { ...rewrites, hasSecondRevision: asksAboutRevision(templates) };
      upgrade = await render({ isUpgrade: true }).catch(unlessChartRefuses);
      if (upgrade) reportRefused(upgrade.problems, tree, context);
      else context.unseen.push(NO_UPGRADE.about(given.unitName, location));
    }

    let next: HelmOutput | undefined;
    // Values that cannot be had are most often the very passwords that the chart would generate.
    if (!context.options.skipsNextRelease && !given.lacksValues && generatesIn(output, templates)) {
      if (given.isAlwaysInstall) next = await render().catch(unlessChartRefuses);
      else if (callsLookup(templates)) {
        const folder = chart.folderAmong(output.objects, rewrites);
        const run = { ...release, isUpgrade: true };
        next = await runHelm(chart, folder, run, context).catch(unlessChartRefuses);
      } else next = upgrade ?? (await render({ isUpgrade: true }).catch(unlessChartRefuses));
    }

    const workloadFiles = [...output.workloadFiles, ...(upgrade?.workloadFiles ?? [])];
    // What the real values switch off is not deployed, so nothing is missed.
    if (!given.isOnlyRelease)
      context.unseen.push(...switchedOffIn(tree, templates, workloadFiles, context));
    const objects = upgrade ? objectsOverLifetime(output.objects, upgrade.objects) : output.objects;
    return {
      name: given.unitName,
      rendering: 'may-vary',
      objects: objects.filter((object) => !isStandIn(object)),
      secondRelease: second?.objects,
      release: {
        name: given.releaseName,
        isChartElsewhere: context.isElsewhere(tree.chart.folder),
        waits: given.waits,
        templates: PRINTED_BY_TEMPLATES,
        regenerated:
          next?.problems.length === 0
            ? regeneratedBetween(output.objects, next.objects)
            : new Map(),
      },
    };
  });
}

function isStandIn({ apiVersion, kind }: KubeObject): boolean {
  return apiVersion === STAND_IN.apiVersion && kind === STAND_IN.kind;
}
