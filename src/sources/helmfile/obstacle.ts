import type { Location } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';

const reason = (text: string) => new Unseen('release-not-followed', text);

export const RUNS_CODE = reason(
  "Helmfiles and releases that run the repository's code; if you trust it, install helmfile and give --allow-plugins",
);
export const NEEDS_PROGRAM = reason(
  'Helmfiles and releases that only helmfile itself can render; install it and give --allow-plugins',
);
export const NEEDS_VARIABLE = reason(
  'Helmfiles and releases that require a variable; set it and give --allow-plugins',
);
export const NEEDS_VALUES = reason(
  'Helmfiles and releases whose templates fail with the values in the repository; pipe `helmfile template` to `seatrial check -`',
);
export const NEEDS_NETWORK = reason(
  'What helmfile would download; install it and give --allow-plugins and --allow-remote',
);

/** Thrown when a state or a release is sound, but cannot be worked out from the files alone. */
export class Obstacle extends Error {
  /** @param detail What stands in the way, such as the name of a function. It is never a value. */
  constructor(
    readonly why: Unseen,
    readonly detail: string,
    readonly location: Location,
  ) {
    super(detail);
  }

  about(subject: string): Unseen {
    return this.why.about(`${subject} (${this.detail})`, this.location);
  }
}
