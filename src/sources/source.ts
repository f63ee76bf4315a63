import type { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { Editor } from '../yaml/edit/editor.ts';
import type { LoadContext } from './context.ts';
import type { Deployment } from './deployment.ts';
import type { FileIndex } from './file-index.ts';

/** One way in which objects get into a cluster, such as plain files, Helm or Flux. */
export interface Source {
  /** Returns a job for each thing among the files that this source renders, and claims the files that it uses.
   * Bad input goes into `context.problems`.
   * @throws InputError Only for bad usage, which ends the run.
   */
  discover?(files: FileIndex, context: LoadContext): Promise<readonly RenderJob[]>;
  /**
   * Is called with each custom resource that a job renders. For one that deploys further objects, it returns
   * the jobs that render them, or says why they are not seen. It is called again if a later job gives
   * something that it asked its surroundings for.
   * @throws InputError
   */
  follow?(object: KubeObject, around: Surroundings, context: LoadContext): Leads | Promise<Leads>;
  /** A source whose objects are not written as they are read needs this, or `fix` refuses to change them. */
  loadEditor?(): Promise<Editor>;
}

export type Leads = readonly (RenderJob | Unseen)[];

/** What is known to be deployed beside an object. */
export interface Surroundings {
  readonly unit: Unit;
  /** The environment of its unit, or else the one that the place of its file suggests. */
  readonly environment: string;
  /** Looks in the object's unit, then in its environment, and then among the files that nothing deploys. */
  find(type: string, namespace: string, name: string): KubeObject | undefined;
  /** Returns the objects of a type from the same places, and of each name only the nearest. */
  ofType(type: string, isWanted?: (object: KubeObject) => boolean): readonly KubeObject[];
}

export interface RenderJob {
  /** What it was given by another render, and which no file of its own shows to have changed. */
  readonly settings?: () => unknown;
  /** Jobs that would give the same objects share a key. Each key runs once, which stops cycles. */
  readonly key: string;
  /** The keys of the jobs that this one replaces, as a release replaces its chart's default render. */
  readonly supersedes?: readonly string[];
  /** Whether its objects may lead to further jobs. Such jobs run first, since those may replace others. */
  readonly mayDeploy?: boolean;
  /** The environment of its units, which tells where it belongs even if it fails. */
  readonly environment?: string | undefined;
  /** Whether only the name of a file suggests that environment. */
  readonly standsAlone?: boolean;
  /** The name to show in the progress line. Only a job that runs a program has one. */
  readonly progressName?: string;
  /** What a job that some object deploys is rendered from. `--new-only` leaves it out while that stays the same. */
  readonly declarations?: readonly Declaration[];
  /** Whether a file is an input of the job. `fix` reruns a job only if an input has changed. */
  uses(path: string, context: LoadContext): boolean;
  /** @throws InputError The error becomes a problem, and stops no other job. */
  render(context: LoadContext): Promise<readonly Unit[]>;
}

export interface Declaration {
  readonly deployment: Deployment;
  /** The options of the render, as plain data and fields. */
  readonly settings: unknown;
  /** Like `uses`, but without the files of the deploying objects, which may hold hundreds of others. */
  reads(path: string): boolean;
}

/** Returns a job that changes each unit after it has been rendered, as a post-renderer or a substitution does. */
export function withChange(
  job: RenderJob,
  change: (unit: Unit, context: LoadContext) => Unit | Promise<Unit>,
): RenderJob {
  return {
    ...job,
    render: async (context) =>
      Promise.all((await job.render(context)).map(async (unit) => change(unit, context))),
  };
}

/** Whether a job starts a program such as helm, which makes it slow. Only such jobs show progress. */
export function isRenderedByProgram({ progressName }: RenderJob): boolean {
  return progressName !== undefined;
}
