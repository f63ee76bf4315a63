import { setFlagsFromString } from 'node:v8';

type Mapper<Item> = (item: Item | undefined, index: number, all: readonly Item[]) => unknown;

/**
 * Suits the V8 of Node 20 to a run that lasts seconds and executes much code once. Only the command
 * calls this, since the engine of a program that uses the library is its own.
 */
export function tuneEngine(command: string | undefined): void {
  // A later V8 complains of some of these flags.
  if (!process.versions.v8.startsWith('11.3.')) return;
  // Optimising sooner and with less inlining saves a sixth on large input.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=120');
  setFlagsFromString('--interrupt-budget=20000');
  setFlagsFromString('--ticks-before-optimization=1');
  setFlagsFromString('--bytecode-size-allowance-per-tick=1000');
  // Only a simulation runs the same loops for long enough to repay these.
  if (command !== 'simulate') {
    setFlagsFromString('--no-turbo-inline-array-builtins');
    setFlagsFromString('--no-turbo-loop-peeling');
  }
  // The same lines make both lasting and short-lived fields, which misleads V8's guess of their age.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // oxlint-disable-next-line no-extend-native
  Object.defineProperty(Array.prototype, 'flatMap', {
    value(this: unknown[], map: Mapper<unknown>, receiver?: unknown) {
      return flatMap(this, map, receiver);
    },
  });
}

/** Does the same as the method of arrays. V8's own leaves JavaScript for each item, and takes ten times as long. */
export function flatMap<Item>(
  items: readonly Item[],
  map: Mapper<Item>,
  receiver?: unknown,
): unknown[] {
  const all: unknown[] = [];
  for (let index = 0, { length } = items; index < length; index++) {
    const item = items[index];
    if (item === undefined && !(index in items)) continue;
    const mapped = map.call(receiver, item, index, items);
    if (!Array.isArray(mapped)) all.push(mapped);
    else
      for (let at = 0; at < mapped.length; at++)
        if (mapped[at] !== undefined || at in mapped) all.push(mapped[at]);
  }
  return all;
}
