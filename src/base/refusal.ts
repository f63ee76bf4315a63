import type { Location } from './source-file.ts';

/** Thrown where a fix cannot or must not be made. The message is a sentence for the user. */
export class Refusal extends Error {
  constructor(
    message: string,
    /** Where to make the change by hand, if that is not where the finding points. */
    readonly location?: Location,
  ) {
    super(message);
  }
}

/** Returns the result of the first attempt that is not refused, or throws the first refusal. */
export function firstAllowed<Way, Result>(
  ways: readonly Way[],
  attempt: (way: Way) => Result,
  messageIfNoWays: string,
): Result {
  let first: Refusal | undefined;
  for (const way of ways) {
    try {
      return attempt(way);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      first ??= error;
    }
  }
  throw first ?? new Refusal(messageIfNoWays);
}
