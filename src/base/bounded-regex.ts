import { type Context, createContext, Script } from 'node:vm';

const MOST_MILLISECONDS = 500;

// Only code that a script calls can be interrupted. A context takes a millisecond to make, so one is kept.
const CALL = new Script('run()');
let context: Context | undefined;

/**
 * Does something with a pattern from the user's files, which may be one that JavaScript does not
 * take, or one that backtracks for ever. Either gives nothing.
 */
export function withPattern<Result>(
  source: string,
  flags: string,
  use: (pattern: RegExp) => Result,
): { result: Result } | undefined {
  return withinTime(() => use(new RegExp(source, flags)));
}

/** Nothing if the step throws, or takes too long. */
export function withinTime<Result>(step: () => Result): { result: Result } | undefined {
  try {
    let outcome: { result: Result } | undefined;
    context ??= createContext();
    context.run = () => (outcome = { result: step() });
    CALL.runInContext(context, { timeout: MOST_MILLISECONDS });
    return outcome;
  } catch {
    return undefined;
  }
}
