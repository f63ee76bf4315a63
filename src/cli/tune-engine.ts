import { setFlagsFromString } from 'node:v8';

/**
 * Suits the V8 of Node 20 to a run that lasts seconds and executes much code once. Only the command
 * calls this, since the engine of a program that uses the library is its own.
 */
export function tuneEngine(): void {
  // A later V8 complains of some of these flags.
  if (!process.versions.v8.startsWith('11.3.')) return;
  // Optimising sooner and with less inlining saves a tenth on large input.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=120');
  setFlagsFromString('--interrupt-budget=30000');
  setFlagsFromString('--ticks-before-optimization=1');
  setFlagsFromString('--bytecode-size-allowance-per-tick=1000');
  // The same lines make both lasting and short-lived fields, which misleads V8's guess of their age.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // oxlint-disable-next-line no-extend-native
  Object.defineProperty(Array.prototype, 'flatMap', { value: flatMap });
}

/** Does the same as the method of arrays. V8's own leaves JavaScript for each item, and takes ten times as long. */
export function flatMap<Item>(
  this: readonly Item[],
  map: (item: Item | undefined, index: number, all: readonly Item[]) => unknown,
  receiver?: unknown,
): unknown[] {
  const all: unknown[] = [];
  for (let index = 0, { length } = this; index < length; index++) {
    const item = this[index];
    if (item === undefined && !(index in this)) continue;
    const mapped = map.call(receiver, item, index, this);
    if (!Array.isArray(mapped)) all.push(mapped);
    else
      for (let at = 0; at < mapped.length; at++)
        if (mapped[at] !== undefined || at in mapped) all.push(mapped[at]);
  }
  return all;
}
