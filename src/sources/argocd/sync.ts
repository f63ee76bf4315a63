import { problemOf } from '../../base/problem.ts';
import type { SyncRules, Unit } from '../../inventory/unit.ts';
import { annotationOf, identityOf, type KubeObject } from '../../kube/objects/object.ts';
import type { RenderJob } from '../source.ts';

/** These are the Helm hooks that Argo CD runs. It leaves out an object that has only others, such as tests. */
const MAPPED_HELM_HOOK = /^((pre|post)-(install|upgrade|delete)|crd-install)$/;

/** Joins the jobs of an Application's sources into one, which gives only the objects that a sync applies. */
export function syncJob(jobs: readonly RenderJob[], sync: SyncRules): RenderJob {
  const progressName = jobs.find((job) => job.progressName !== undefined)?.progressName;
  return {
    key: jobs.map(({ key }) => key).join(' and '),
    supersedes: jobs.flatMap(({ supersedes = [] }) => supersedes),
    environment: jobs.find((job) => job.environment !== undefined)?.environment,
    mayDeploy: jobs.some(({ mayDeploy }) => mayDeploy),
    ...(progressName !== undefined && { progressName }),
    declarations: jobs.flatMap(({ declarations = [] }) => declarations),
    uses: (path, context) => jobs.some((job) => job.uses(path, context)),
    async render(context) {
      const units: Unit[] = [];
      for (const job of jobs) {
        try {
          units.push(...(await job.render(context)));
        } catch (error) {
          context.problems.push(problemOf(error));
        }
      }
      // Of the objects with one name, Argo CD keeps the last.
      const keyOf = (object: KubeObject) => identityOf(object) ?? object;
      const last = new Map(
        units.flatMap(({ objects }) => objects.map((object) => [keyOf(object), object] as const)),
      );
      return units.map((unit) => ({
        ...unit,
        sync,
        objects: unit.objects.filter(
          (object) => last.get(keyOf(object)) === object && isApplied(object),
        ),
      }));
    },
  };
}

function isApplied({ field }: KubeObject): boolean {
  const [own, helm] = ['argocd.argoproj.io/hook', 'helm.sh/hook'].map((key) =>
    annotationOf(field, key)
      .text()
      ?.match(/[\w-]+/g),
  );
  if (own) return own.some((event) => event !== 'Skip');
  return !helm || helm.some((event) => MAPPED_HELM_HOOK.test(event));
}
