/** CI runs a sample of the slow cases, and `npm run test:whole` runs them all. */
export const IS_WHOLE = process.env.WHOLE === '1';

export function sampled<Case>(always: Case[], more: Case[]): Case[] {
  return IS_WHOLE ? [...always, ...more] : always;
}

/** RUNS=5 repeats each drill whose verdict must not hang on chance. */
export const RUNS = Array.from({ length: Number(process.env.RUNS ?? 1) }, (_, at) => at + 1);
