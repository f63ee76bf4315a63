import { getOrCreate } from '../../base/collections.ts';
import { Field, type Mapping } from '../../base/field.ts';
import type { LoadContext } from '../context.ts';
import { declaringPathOf, type Deployment, deploymentKeyOf, unitHeadOf } from '../deployment.ts';
import { chartKey, fileKey, overlayKey } from '../job-keys.ts';
import type { RenderJob } from '../source.ts';
import { namesDeployers } from './deployers.ts';
import { createDocumentReader, type DocumentReader } from './document-reader.ts';
import { chartsInflatedBy, isInputOf } from './helm-charts.ts';
import { Kustomizations, pathsNamedBy, withIncluded } from './kustomization.ts';
import { type BuildOptions, renderOverlay } from './render.ts';

export interface DeployedOverlay {
  /**
   * The kustomization that the controller builds in effect. Its paths count from the folder, so
   * `resources: ['.']` stands for the folder's own kustomization. Each key that the deployment's
   * `declaredAt` has too, such as `patches`, is taken to be written there.
   */
  readonly kustomization: Mapping & { readonly resources: readonly string[] };
  readonly isUnrestricted: boolean;
  readonly edit?: BuildOptions['edit'];
}

/** Many deployments share their bases, which are read once for each load. */
const readers = new WeakMap<object, { kustomizations: Kustomizations; read: DocumentReader }>();

/** Makes the job that builds a folder as it is deployed, in place of the overlays and files that it includes. */
export function deployedOverlayJob(
  folder: string,
  { kustomization, isUnrestricted, edit }: DeployedOverlay,
  deployment: Deployment,
  context: LoadContext,
): RenderJob {
  const { declaredAt, namespace } = deployment;
  const { kustomizations, read } = getOrCreate(readers, context.options, () => ({
    kustomizations: new Kustomizations(context),
    read: createDocumentReader(context),
  }));
  const root = new Field(kustomization, { locate: (path) => declaredAt.get(...path).locate() });
  const overlay = kustomizations.generated(folder, root);
  const included = withIncluded(overlay);
  const head = unitHeadOf(deployment, folder, context);
  return {
    key: `kustomize ${deploymentKeyOf(deployment, folder)}`,
    supersedes: [
      ...included.slice(1).map((each) => overlayKey(each.folder)),
      ...pathsNamedBy(included).map(fileKey),
      ...chartsInflatedBy(overlay).map(chartKey),
    ],
    environment: deployment.environment,
    progressName: head.name,
    mayDeploy: namesDeployers(overlay, context),
    declarations: [
      { deployment, settings: kustomization, reads: (path) => isInputOf(overlay, path) },
    ],
    uses: (path, jobContext) =>
      isInputOf(overlay, path) || path === declaringPathOf(deployment, jobContext),
    async render(jobContext) {
      const unit = await renderOverlay(overlay, read, jobContext, {
        namespace,
        isUnrestricted,
        edit,
      });
      const unknown = [...(head.unknownValues ?? []), ...(unit.unknownValues ?? [])];
      return [{ ...unit, ...head, unknownValues: unknown.length > 0 ? unknown : undefined }];
    },
  };
}
