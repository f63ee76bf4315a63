import { runInNewContext } from 'node:vm';

const MOST_MILLISECONDS = 250;

/**
 * Does something with a pattern from the user's files, which may be one that JavaScript does not
 * take, or one that backtracks for ever. Either gives nothing.
 */
export function withPattern<Result>(
  source: string,
  flags: string,
  use: (pattern: RegExp) => Result,
): { result: Result } | undefined {
  try {
    const pattern = new RegExp(source, flags);
    let outcome: { result: Result } | undefined;
    const run = () => (outcome = { result: use(pattern) });
    runInNewContext('run()', { run }, { timeout: MOST_MILLISECONDS });
    return outcome;
  } catch {
    return undefined;
  }
}
