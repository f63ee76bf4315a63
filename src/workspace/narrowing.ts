import { ignoringBadInput } from '../sources/best-effort.ts';
import type { LoadContext } from '../sources/context.ts';
import { environmentOf, isPartOfEnvironment } from '../sources/environment-name.ts';
import type { FileIndex } from '../sources/file-index.ts';
import type { RenderJob } from '../sources/source.ts';

/** Only with one of these can what is applied in one environment deploy to another. */
const DEPLOYS_ELSEWHERE =
  /\bkind"?: *["']?Application(Set)?\b|\bkubeConfig"?:[\s{"]*(secretRef|configMapRef)/;

/** Returns the environment of a job's units, which is not known beforehand for plain files. */
export function environmentOfJob({ environment, progressName }: RenderJob): string | undefined {
  return environment ?? (progressName && environmentOf({ name: progressName }));
}

/** Returns a test of whether a job can add anything to the environment that the run is narrowed to. */
export function narrowingOf(files: FileIndex, context: LoadContext): (job: RenderJob) => boolean {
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
    if (own === undefined || job.progressName === undefined || isPartOfEnvironment(own, wanted))
      return true;
    return job.mayDeploy === true && (mayCross || isPartOfEnvironment(wanted, own));
  };
}

/** Whether a chart or an overlay belongs to another environment. One that deploys others may lead to any. */
export function isOutside(job: RenderJob, wanted: string | undefined): boolean {
  if (wanted === undefined || job.progressName === undefined || job.mayDeploy) return false;
  return !isPartOfEnvironment(environmentOfJob(job) ?? '', wanted);
}
