import type { KubeObject } from '../kube/object.ts';
import type { Location } from '../source/source-file.ts';

/** What gets applied together. Rules never compare objects across units. */
export interface Unit {
  /** The path of its chart, overlay, folder or file. */
  readonly name: string;
  readonly type: 'files' | 'chart' | 'kustomization' | 'cluster' | 'dockerfile';
  readonly objects: readonly KubeObject[];
  /** Its folder holds alternatives, so which files go together is our guess and proves nothing. */
  readonly isGuessed?: boolean;
  /** The same chart under another release name. */
  readonly secondRelease?: readonly KubeObject[] | undefined;
  /** With `--against`: the earlier version of each object that had one. */
  readonly previous?: ReadonlyMap<KubeObject, KubeObject>;
}

/** Something that was not looked at, through no fault in the input. */
export interface Gap {
  /** What is true of every gap of this kind, so that they can be listed under it. */
  readonly reason: string;
  readonly subject: string;
  readonly location?: Location;
}
