// The reasons that the readers of all languages give for source that they cannot follow.

import { unreadable, Unseen } from '../base/unseen.ts';
import { UNKNOWN } from '../container/text.ts';

/** @param signal Its name without SIG, such as "TERM". */
export function unknownReactionTo(signal: string): Unseen {
  return new Unseen('not-understood', `what it does on SIG${signal} could not be told`);
}

/** Says that a file could not be read, whose name may be partly UNKNOWN. */
export function unreadableFile(name: string): Unseen {
  return unreadable(name.replaceAll(UNKNOWN, '…'));
}

/** Runs a reader that recurses over a program's source, which may nest deeply enough to overflow the stack. */
export function unlessNestedTooDeeply<Facts>(program: string, read: () => Facts): Facts | Unseen {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError)
      return new Unseen('not-understood', `the source of ${program} is nested too deeply`);
    throw error;
  }
}
