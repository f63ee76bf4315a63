// Decides which jobs and units belong to the environment that `--environment` names.
import { unique } from '../base/collections.ts';
import { InputError } from '../base/problem.ts';
import { list } from '../base/words.ts';
import type { Unit } from '../inventory/unit.ts';
import { makesPods } from '../kube/kinds/registry.ts';
import { ignoringBadInput } from '../sources/best-effort.ts';
import type { LoadContext } from '../sources/context.ts';
import { environmentOf, isPartOfEnvironment } from '../sources/environment-name.ts';
import type { FileIndex } from '../sources/file-index.ts';
import { isRenderedByProgram, type RenderJob } from '../sources/source.ts';

/** Only with one of these can what is applied in one environment deploy to another. */
const DEPLOYS_ELSEWHERE =
  /\bkind"?: *["']?Application(Set)?\b|\bkubeConfig"?:[\s{"]*(secretRef|configMapRef)/;

export function isUnitIn(unit: Unit, wanted: string): boolean {
  return isPartOfEnvironment(environmentOf(unit), wanted);
}

/**
 * Keeps the units of one environment.
 * @param skippedEnvironments Those that were never rendered, which the error names too.
 * @throws InputError If there is no such environment.
 */
export function unitsIn(
  {
    units,
    skippedEnvironments = [],
  }: { units: readonly Unit[]; skippedEnvironments?: readonly string[] },
  wanted: string,
): Unit[] {
  const kept = units.filter((unit) => isUnitIn(unit, wanted));
  if (kept.length > 0) return kept;
  const names = unique([
    ...units.filter(({ objects }) => objects.some(makesPods)).map(environmentOf),
    ...skippedEnvironments,
  ]).toSorted();
  const choices = `There ${names.length === 1 ? 'is' : 'are'} ${list(names, 20)}.`;
  throw new InputError(
    `There is no environment ${wanted}.${names.length > 0 ? ` ${choices}` : ''}`,
  );
}

/** Returns the environment of a job's units, which is not known beforehand for plain files. */
export function environmentOfJob({ environment, progressName }: RenderJob): string | undefined {
  return environment ?? (progressName && environmentOf({ name: progressName }));
}

/** Returns a test of whether a job can add anything to the environment that the run is narrowed to. */
export function jobFilterFor(files: FileIndex, context: LoadContext): (job: RenderJob) => boolean {
  const { environment: wanted } = context.options;
  if (wanted === undefined) return () => true;
  const mayCross = files.all.some(
    ({ path }) =>
      /\.(ya?ml|json|tpl)$/.test(path) &&
      DEPLOYS_ELSEWHERE.test(ignoringBadInput(() => context.read(path).text) ?? ''),
  );
  return (job) => {
    const own = environmentOfJob(job);
    // What runs no program costs little, and may hold the objects that deploy the wanted environment.
    if (own === undefined || !isRenderedByProgram(job) || isPartOfEnvironment(own, wanted))
      return true;
    return job.mayDeploy === true && (mayCross || isPartOfEnvironment(wanted, own));
  };
}

/** Whether a chart or an overlay belongs to another environment. One that deploys others may lead to any. */
export function isJobOutside(job: RenderJob, wanted: string | undefined): boolean {
  if (wanted === undefined || !isRenderedByProgram(job) || job.mayDeploy) return false;
  return !isPartOfEnvironment(environmentOfJob(job) ?? '', wanted);
}

/** Whether an Application, a release or the like says that a job lands in the wanted environment. */
export function isJobDeclaredIn({ environment }: RenderJob, wanted: string): boolean {
  return environment !== undefined && isPartOfEnvironment(environment, wanted);
}

/** Whether a job that has not run could give the wanted environment. Only its render would tell for sure. */
export function mayJobBeIn(
  { declarations, progressName = '' }: RenderJob,
  wanted: string,
): boolean {
  return declarations
    ? declarations.some(({ deployment }) => isPartOfEnvironment(deployment.environment, wanted))
    : environmentOf({ name: progressName }) === wanted || progressName.includes(wanted);
}
