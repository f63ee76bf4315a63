import { join } from 'node:path';
import { groupBy, unique } from '../../base/collections.ts';
import { Inclusions } from '../../base/inclusions.ts';
import { InputError } from '../../base/problem.ts';
import { redactAddress } from '../../base/redaction/addresses.ts';
import { Unseen } from '../../base/unseen.ts';
import { list } from '../../base/words.ts';
import type { LoadContext } from '../context.ts';
import { OTHER_VERSION } from '../repositories/chart-shelf.ts';
import { ELSEWHERE, NOT_FETCHABLE } from '../repositories/failures.ts';
import { aliasIn } from '../repositories/fetchable.ts';
import { remoteChart } from '../repositories/remote.ts';
import {
  type AbsentDependency,
  absentFrom,
  type ChartTree,
  isComplete,
  resolveTree,
} from './chart-tree.ts';
import { type Chart, CHART_FILE, chartAt } from './chart.ts';

const LEFT_OUT = new Unseen(
  'not-rendered',
  'Chart dependencies that are absent and were left out; fetch them with --allow-remote, or name a folder with --source URL=DIR',
);
const LEFT_OUT_LOCAL = new Unseen(
  'not-rendered',
  'Chart dependencies that are absent, cannot be fetched and were left out',
);

/** Thrown in place of helm's complaint, when that is about something that an absent dependency would supply. */
export class LacksDependencies extends InputError {}

/**
 * Adds the dependencies that are in the cache or may be fetched, and those that they need in turn.
 * @throws InputError
 */
export async function withRemoteDependencies(
  tree: ChartTree,
  context: LoadContext,
  parents: readonly Chart[] = [],
  inclusions = new Inclusions(),
): Promise<ChartTree> {
  const { chart, inPlaceOf } = tree;
  if (inPlaceOf !== undefined)
    context.unseen.push(OTHER_VERSION.about(`${chart.name} ${inPlaceOf} (found ${chart.version})`));
  if (isComplete(tree)) return tree;
  const above = [...parents, chart];
  const completed = (each: ChartTree) => withRemoteDependencies(each, context, above, inclusions);
  const located = async (dependency: AbsentDependency): Promise<ChartTree | AbsentDependency> => {
    const { repository: url, name, wanted: range } = dependency;
    const folder = await remoteChart({ url, name, range }, context);
    if (folder instanceof Unseen) return { ...dependency, why: folder };
    const found = chartAt(folder, context);
    if (found?.name !== name || above.some((each) => each.folder === folder)) return dependency;
    return completed(resolveTree(found, [], context, above, inclusions, found));
  };
  const [vendored, borrowed, others] = await Promise.all([
    Promise.all(tree.vendored.map(completed)),
    Promise.all(tree.borrowed.map(completed)),
    Promise.all(tree.absent.map(located)),
  ]);
  return {
    ...tree,
    vendored,
    borrowed: [...borrowed, ...others.filter((each) => 'chart' in each)],
    absent: others.filter((each): each is AbsentDependency => !('chart' in each)),
  };
}

/** Names the absent dependencies that the values enable, once for all the charts that share one. */
export function leftOutOf(
  tree: ChartTree,
  standIns: readonly string[],
  context: LoadContext,
): Unseen[] {
  return absentFrom(tree)
    .filter(({ name, alias }) => standIns.includes(alias) || standIns.includes(name))
    .map((dependency) =>
      reasonForLeavingOut(dependency.why).about(describe(dependency), chartFileOf(tree, context)),
    );
}

function reasonForLeavingOut(why = NOT_FETCHABLE): Unseen {
  if (why === ELSEWHERE) return LEFT_OUT;
  return why === NOT_FETCHABLE ? LEFT_OUT_LOCAL : why;
}

/** Names a chart that was not rendered, under each repository that it needs. */
export function notRenderedWithout(tree: ChartTree, context: LoadContext): Unseen[] {
  const location = chartFileOf(tree, context);
  const lacking = absentFrom(tree).filter(isElsewhere);
  return [...groupBy(lacking, repositoryNameOf)].flatMap(([repository, some]) => {
    const failures = some.flatMap((each) =>
      each.why && each.why !== ELSEWHERE ? each.why.about(describe(each), location) : [],
    );
    const remedy =
      failures.length > 0
        ? ''
        : '; fetch them with --allow-remote, or name a folder with --source URL=DIR';
    const subject = `${context.nameOf(tree.chart.folder)} (${list(unique(some.map(({ name }) => name)))})`;
    const reason = `Charts that do not render without their dependencies from ${repository}${remedy}`;
    return [new Unseen('not-rendered', reason, subject, location), ...failures];
  });
}

/** Whether a dependency from elsewhere may supply what helm misses. The patterns are the wording of Go's templates. */
export function mayLackDependency(complaint: string, tree: ChartTree): boolean {
  const lacking = absentFrom(tree).filter(isElsewhere);
  if (lacking.length === 0) return false;
  const names = lacking.flatMap(({ name, alias }) => [name, alias]);
  const template = /no template "([^".]*)/.exec(complaint)?.[1];
  // By convention, the name of a template starts with that of the chart which defines it.
  if (template !== undefined) return template !== tree.chart.name || names.includes(template);

  const expression = [...complaint.matchAll(/ at <([^>]*)>/g)].at(-1)?.[1] ?? '';
  if (expression.split(/[^\w-]+/).some((word) => names.includes(word))) return true;
  if (!complaint.includes('nil pointer')) return false;
  const isOwnValue = /^\$?\.Values\.(?!global\b)/.test(expression);
  return !isOwnValue || lacking.some(({ importsValues }) => importsValues);
}

function isElsewhere({ why }: AbsentDependency): boolean {
  return why !== undefined && why !== NOT_FETCHABLE;
}

function describe(dependency: AbsentDependency): string {
  const { name, wanted, repository, why } = dependency;
  const version = why === ELSEWHERE || wanted === '' ? '' : ` ${wanted}`;
  return `${name}${version}${repository && ` from ${repositoryNameOf(dependency)}`}`;
}

function repositoryNameOf({ repository }: AbsentDependency): string {
  return aliasIn(repository) === undefined
    ? redactAddress(repository.replace(/\/$/, ''))
    : repository;
}

function chartFileOf({ chart }: ChartTree, context: LoadContext) {
  return { file: context.nameOf(join(chart.folder, CHART_FILE)) };
}
