import { LoadContext } from '../context.ts';
import { declaringPathOf, type Deployment, deploymentKeyOf, unitHeadOf } from '../deployment.ts';
import { fileKey } from '../job-keys.ts';
import type { RenderJob } from '../source.ts';
import { readManifestFile } from './manifest-file.ts';

/** Makes the job that reads some plain files of a folder as one unit, in place of the loose files. */
export function deployedFilesJob(
  folder: string,
  paths: readonly string[],
  deployment: Deployment,
): RenderJob {
  const own = new Set(paths);
  return {
    key: `files ${deploymentKeyOf(deployment, folder)}`,
    supersedes: paths.map(fileKey),
    environment: deployment.environment,
    declarations: [{ deployment, settings: paths, reads: (path) => own.has(path) }],
    uses: (path, context) => own.has(path) || path === declaringPathOf(deployment, context),
    async render(context) {
      const { options, problems, unseen } = context;
      const inNamespace = new LoadContext({
        ...options,
        namespace: deployment.namespace ?? options.namespace,
      });
      const objects = paths.flatMap((path) => {
        const file = context.attempt(() => context.readConfined(path, folder));
        return file
          ? readManifestFile(file, { isNamed: false, mayBePatch: false }, inNamespace)
          : [];
      });
      problems.push(...inNamespace.problems);
      unseen.push(...inNamespace.unseen);
      return [{ ...unitHeadOf(deployment, folder, context), objects }];
    },
  };
}
