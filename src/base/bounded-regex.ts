import { type Context, createContext, Script } from 'node:vm';

const TIMEOUT_MS = 500;

// Only code that a script calls can be interrupted. The context is reused, as one costs 1 ms.
const CALL = new Script('run()');
let context: Context | undefined;

/**
 * Runs `use` on a pattern from the user's files. Returns `undefined` if JavaScript rejects the
 * pattern, or if it backtracks past the time limit.
 */
export function withPattern<Result>(
  source: string,
  flags: string,
  use: (pattern: RegExp) => Result,
): { result: Result } | undefined {
  return withinTime(() => use(new RegExp(source, flags)));
}

/** Runs a step under a time limit. Returns `undefined` if it throws or takes too long. */
export function withinTime<Result>(step: () => Result): { result: Result } | undefined {
  try {
    context ??= createContext();
    context.run = step;
    return { result: CALL.runInContext(context, { timeout: TIMEOUT_MS }) };
  } catch {
    return undefined;
  }
}
