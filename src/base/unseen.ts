import type { Location } from './source-file.ts';

/** Why something was not seen. Code decides by this, and never by the wording of `reason`. */
export type UnseenCode =
  /** A controller deploys a release that we did not render, such as a Flux HelmRelease. */
  | 'release-not-followed'
  /** A template or a part of a chart was not rendered. */
  | 'not-rendered'
  /** An operator makes the pods, by rules that we do not know. */
  | 'made-by-operator'
  /** A file or a folder was passed over on purpose, such as a link that leaves the repository. */
  | 'left-out'
  /** A folder holds test fixtures or an archive, and nothing deploys it. */
  | 'not-deployed'
  /** Files were taken as alternatives, and so were not checked together. */
  | 'guessed'
  /** A reading of a cluster does not include these objects. */
  | 'not-listed'
  /** Several Dockerfiles or stages may build the image. */
  | 'ambiguous'
  /** A file that decides the answer is missing or does not parse. */
  | 'unreadable'
  /** The answer depends on a value that is only set when the container runs. */
  | 'set-at-run-time'
  /** We have the text, and cannot tell what it does. */
  | 'not-understood';

/** Something that was not looked at, through no fault in the input. Bad input is a `Problem`. */
export class Unseen {
  /**
   * @param reason A phrase for the user. Reports list the subjects that share one under it.
   * @param subject What was not seen. It is empty where only the caller knows that.
   */
  constructor(
    readonly code: UnseenCode,
    readonly reason: string,
    readonly subject = '',
    readonly location?: Location,
  ) {}

  /** Returns the same reason for one subject. */
  about(subject: string, location?: Location): Unseen {
    return new Unseen(this.code, this.reason, subject, location);
  }
}

export function unreadable(file: string): Unseen {
  return new Unseen('unreadable', `${file} could not be read`);
}
