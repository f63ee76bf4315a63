import type { Field } from '../../../base/field.ts';
import { locationOf } from '../../../base/source-file.ts';
import type { Unseen } from '../../../base/unseen.ts';

/** Stands for what only a cluster's Secret could tell. Rules read it as a placeholder. */
export const UNKNOWN = '__OF_CLUSTER__';

export function holdsUnknown(value: unknown): boolean {
  return value !== undefined && JSON.stringify(value).includes(UNKNOWN);
}

/** Is thrown for a part of a set that may be sound, and that we cannot work out. */
export class NotExpanded extends Error {
  constructor(
    readonly why: Unseen,
    readonly at: Field,
  ) {
    super(why.reason);
  }

  /** A reason that already names its subject, such as a repository, keeps it. */
  unseenAs(subject: string): Unseen {
    return this.why.subject ? this.why : this.why.about(subject, locationOf(this.at.locate()));
  }
}

/** Runs a step, and gives no items if it cannot be worked out. */
export async function unlessNotExpanded<Item>(
  step: Promise<readonly Item[]>,
  gaps: NotExpanded[],
): Promise<readonly Item[]> {
  try {
    return await step;
  } catch (error) {
    if (!(error instanceof NotExpanded)) throw error;
    gaps.push(error);
    return [];
  }
}
