import type { Unseen } from '../base/unseen.ts';
import type { Unit } from '../inventory/unit.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { Editor } from '../yaml/edit/editor.ts';
import type { LoadContext } from './context.ts';
import type { FileIndex } from './file-index.ts';

/** One way in which objects get into a cluster, such as plain files, Helm or Flux. */
export interface Source {
  /** Returns a job for each thing among the files that this source renders, and claims the files that it uses. */
  discover?(files: FileIndex, context: LoadContext): Promise<readonly RenderJob[]>;
  /**
   * Is shown every custom resource that any job gave. For one that deploys further objects, it returns
   * the jobs that render them, or says why they are not seen.
   * @throws InputError
   */
  follow?(object: KubeObject, unit: Unit, context: LoadContext): readonly (RenderJob | Unseen)[];
  /** A source whose objects are not written as they are read needs this, or `fix` refuses to change them. */
  loadEditor?(): Promise<Editor>;
}

export interface RenderJob {
  /** It is the same whenever the job would give the same objects. Each key runs once, which also stops cycles. */
  readonly key: string;
  /** The keys of the jobs that this one replaces, as a release replaces its chart's default render. */
  readonly supersedes?: readonly string[];
  /** A job that runs a program has this. It is the name that the progress line shows meanwhile. */
  readonly progressName?: string;
  /** Whether a file is among its inputs. While `fix` tries edits, a job is run again only if one of them changed. */
  uses(path: string, context: LoadContext): boolean;
  /** @throws InputError It becomes a problem, and stops no other job. */
  render(context: LoadContext): Promise<readonly Unit[]>;
}
