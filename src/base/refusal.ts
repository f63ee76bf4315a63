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

/** Does the same as `firstAllowed`, for attempts that must be awaited. */
export async function firstAllowedInTurn<Way, Result>(
  ways: readonly Way[],
  attempt: (way: Way) => Promise<Result>,
  messageIfNoWays: string,
): Promise<Result> {
  let first: Refusal | undefined;
  for (const way of ways) {
    const outcome = await orRefusal(attempt(way));
    if (!(outcome instanceof Refusal)) return outcome;
    first ??= outcome;
  }
  throw first ?? new Refusal(messageIfNoWays);
}

/** Returns a refusal as a value. Any other error is still thrown. */
export function orRefusal<Result>(work: Promise<Result>): Promise<Result | Refusal> {
  return work.catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
}

export function unlessRefused<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
