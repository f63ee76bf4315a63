import type { Unseen } from '../base/unseen.ts';
import type { KubeObject } from '../kube/objects/object.ts';

/** The objects that get applied together. Rules never compare objects across units. */
export interface Unit {
  /** The path of its chart, overlay, folder or file. */
  readonly name: string;
  readonly objects: readonly KubeObject[];
  /**
   * It is set if a program rendered the objects, and says whether a second render of the same files
   * gives the same result. A chart may print something random.
   */
  readonly rendering?: 'repeatable' | 'may-vary';
  /** The file that makes this unit out of bases, which other units may share. */
  readonly overlayFile?: string;
  /** The objects that stand for further releases, which were not rendered. */
  readonly notFollowed?: readonly Unseen[];
  /** The objects that may be meant for an alternative, so that their pairing with the rest proves nothing. */
  readonly pairedByGuess?: readonly KubeObject[];
  /** The objects of the same chart, rendered under another release name. */
  readonly secondRelease?: readonly KubeObject[] | undefined;
  /** With `--against`: the earlier version of each object that had one. */
  readonly previous?: ReadonlyMap<KubeObject, KubeObject>;
}
