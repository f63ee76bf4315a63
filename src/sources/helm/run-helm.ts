import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { describeOutside } from '../../base/paths.ts';
import { InputError, MissingProgramError } from '../../base/problem.ts';
import { errorSummaryOf, RENDER_ENV, runProgram } from '../../base/program.ts';
import { type Location, SourceFile } from '../../base/source-file.ts';
import { list } from '../../base/words.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { servedApis } from '../../kube/versions/api-versions.ts';
import { formatKubeVersion } from '../../kube/versions/version.ts';
import { LoadContext, type Release } from '../context.ts';
import { CORRECT_OR_EXCLUDE } from '../rendered.ts';
import { NOT_FETCHABLE } from '../repositories/failures.ts';
import { type Scratch, withScratch } from '../scratch.ts';
import { LacksDependencies, mayLackDependency } from './absent-dependencies.ts';
import { absentFrom, type ChartTree, fileOfSource } from './chart-tree.ts';
import { CHART_FILE } from './chart.ts';
import { redactHelmError } from './complaint.ts';
import { DEFAULT_RELEASE_NAME, type NamedRelease } from './named-release.ts';
import { type HelmOutput, readHelmOutput } from './output.ts';
import { PreparedChart, type Rewrites } from './prepared-chart.ts';
import type { ChangedValues, RenderedFor } from './template-origin.ts';
import { unsafePathsIn } from './unsafe-paths.ts';

export async function runHelm(
  { tree, sources }: PreparedChart,
  folder: string,
  release: HelmRun,
  context: LoadContext,
): Promise<HelmOutput> {
  const { cwd, kubeVersion } = context.options;
  const namespace = release.namespace ?? context.options.namespace;
  const args = [
    'template',
    '--include-crds',
    ...(release.isUpgrade ? ['--is-upgrade'] : []),
    `--namespace=${namespace}`,
    `--kube-version=${formatKubeVersion(kubeVersion)}.0`,
    // Without these, a chart that asks what the cluster serves falls back to its oldest API.
    `--api-versions=${servedApis(kubeVersion).join()}`,
    // helm reads this flag as a line of CSV.
    ...release.values.map((path) => `--values="${path.replaceAll('"', '""')}"`),
    ...(release.flags ?? []),
    ...release.set.map((assignment) => `--set=${assignment}`),
    '--',
    release.releaseName ?? DEFAULT_RELEASE_NAME,
    folder,
  ];
  const outcome = await runProgram('helm', args, { cwd, env: RENDER_ENV });
  const chartFile = { file: context.nameOf(join(tree.chart.folder, CHART_FILE)) };
  if (outcome.type === 'missing') {
    throw new MissingProgramError(
      'helm is needed to render this chart, and is not on PATH. Install it, or pipe a render to `seatrial check -`.',
      chartFile,
    );
  }
  if (outcome.type === 'failed') {
    const name = context.nameOf(tree.chart.folder);
    const complaint = errorSummaryOf(outcome.reason.replaceAll(folder, name));
    if (mayLackDependency(outcome.reason, tree))
      throw new LacksDependencies('A dependency is absent.');
    const shown = outcome.isPastLimit
      ? complaint
      : redactHelmError(outcome.reason.replaceAll(folder, name), { folder, name, ...release });
    throw new InputError(
      `The chart ${name} does not render: ${shown}. ${outcome.isPastLimit ? CORRECT_OR_EXCLUDE : remedyFor(complaint, tree, context)}`,
      locationIn(complaint, tree, context) ?? chartFile,
    );
  }
  const output = new SourceFile(chartFile.file, outcome.output);
  const pathOf = (source: string) => fileOfSource(tree, source);
  return readHelmOutput(output, pathOf, namespace, context, release.renderedFor, sources);
}

/** The patterns here are helm's own wording. */
function remedyFor(complaint: string, tree: ChartTree, context: LoadContext): string {
  if (complaint.includes('requires kubeVersion'))
    return 'Give a version that it supports with --kube-version.';
  const { folder } = tree.chart;
  const [unsafePath] = unsafePathsIn(folder, context).paths;
  if (unsafePath !== undefined)
    return `It lacks ${context.nameOf(unsafePath)}, which is a pipe, loops, or leads ${describeOutside(context.boundaryOf(folder))}.`;
  // A dependency from elsewhere has been ruled out as the cause.
  const local = absentFrom(tree).filter(({ why }) => why === NOT_FETCHABLE);
  const absent = unique(local.map(({ name }) => name));
  if (absent.length > 0 && /no template|not defined|nil pointer|dependenc/.test(complaint)) {
    return `It lacks ${list(absent)}: run \`helm dependency build\` in it.`;
  }
  if (/parse error/.test(complaint))
    return 'Correct the template; `helm template --debug` shows more.';
  return 'If it needs values, give them with --values or --set, or under charts in seatrial.yaml.';
}

/** Finds the template in helm's error. A YAML error's line counts rendered lines, so it is dropped. */
function locationIn(
  complaint: string,
  tree: ChartTree,
  context: LoadContext,
): Location | undefined {
  const [, source, line] =
    /([\w.-]+\/(?:charts\/[\w.-]+\/)*templates\/[\w./-]+\w)(?::(\d+))?/.exec(complaint) ?? [];
  if (source === undefined) return undefined;
  const file = context.nameOf(fileOfSource(tree, source));
  return line === undefined || file.endsWith('.tgz') ? { file } : { file, line: Number(line) };
}

export interface HelmRun extends Release {
  readonly flags?: readonly string[];
  readonly isUpgrade?: boolean;
  readonly renderedFor: RenderedFor | undefined;
}

/** helm takes values only from files, so those of a field or a draft are written to a scratch file. */
export function valuesFileOf(
  values: string | Field,
  scratch: Scratch,
  { options }: LoadContext,
): string {
  const isPath = typeof values === 'string';
  const text = isPath ? options.drafts?.get(values) : JSON.stringify(values.value ?? {});
  if (text === undefined && isPath) return values;
  const scratchFile = scratch.newPath('values.yaml');
  writeFileSync(scratchFile, text ?? '');
  return scratchFile;
}

/** A chart may insist on its release name, or on finding its Secret in the cluster when it is upgraded. */
export function unlessChartRefuses(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}

/** Renders a release with some of its values changed. Returns `undefined` if the chart refuses them. */
export function renderOnce(
  tree: ChartTree,
  given: NamedRelease,
  changed: ChangedValues,
  rewrites: Rewrites,
  { options }: LoadContext,
): Promise<readonly KubeObject[] | undefined> {
  const context = new LoadContext(options);
  return withScratch(options, async (scratch) => {
    const chart = PreparedChart.of(tree, scratch, context);
    const values = changed.layers.map((each) => valuesFileOf(each, scratch, context));
    const flags = [...(given.flags ?? []), ...changed.settings.map((each) => `--set-json=${each}`)];
    const isKept = (setting: string) =>
      changed.settings.every((each) => !setting.startsWith(each.slice(0, each.indexOf('=') + 1)));
    const run = { ...given, values, flags, set: given.set.filter(isKept), renderedFor: undefined };
    const output = await runHelm(chart, chart.folderWith(rewrites), run, context);
    return output.problems.length === 0 ? output.objects : undefined;
  }).catch(unlessChartRefuses);
}
