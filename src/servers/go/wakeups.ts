import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { secondsOf } from './source/constants.ts';
import { argumentsIn, calledName } from './source/syntax.ts';
import type { Values } from './source/values.ts';

/** A time in the source. One of unknown length has NaN seconds. */
export interface Duration {
  readonly seconds: number;
  readonly node: SyntaxNode;
}

/** What has happened between the signal and one point of a goroutine. */
export interface Progress {
  readonly sleeps: readonly Duration[];
  /** Whether something on the way may have waited for the work in flight. */
  readonly hasWaited: boolean;
  /** The call that returned while the server was still draining, and why it did. */
  readonly early?: { readonly call: SyntaxNode; readonly cause: 'serving' | 'cancelled' };
}

/** These return a context that ends with the one that they are given. */
const DERIVES =
  /^(context\.With(Cancel|Timeout|Deadline|Value)\w*|os\/signal\.NotifyContext|golang\.org\/x\/sync\/errgroup\.WithContext)$/;
const TIMERS = /^(context\.With(Timeout|Deadline)|time\.(After|NewTimer))$/;
const MAX_DEPTH = 6;

/** The channels, contexts and servers that the signal has reached so far, in that order. */
export class Wakeups {
  readonly #reached = new Map<SyntaxNode, Progress & { readonly order: number }>();

  constructor(private readonly values: Values) {}

  get size(): number {
    return this.#reached.size;
  }

  add(targets: readonly SyntaxNode[], progress: Progress): void {
    for (const target of targets)
      if (!this.#reached.has(target)) this.#reached.set(target, { ...progress, order: this.size });
  }

  /** Returns how the first of some values was reached, if one was. */
  of(values: readonly SyntaxNode[], depth = 0): (Progress & { order: number }) | undefined {
    const found = values.flatMap((value) => {
      const own = this.#reached.get(value);
      if (own || depth > MAX_DEPTH) return own ?? [];
      return this.of(this.#parentsOf(value), depth + 1) ?? [];
    });
    return found.toSorted((a, b) => a.order - b.order)[0];
  }

  /** Whether a context has surely ended by the time that the signal has arrived. */
  hasEnded(context: SyntaxNode | undefined, depth = 0): boolean {
    const all = this.values.madeBy(context);
    const hasEnded = (value: SyntaxNode) => {
      const maker = this.values.makerOf(value) ?? '';
      // A context with a timeout is only cancelled to tidy up, after it has been used.
      if (this.#reached.get(value)?.hasWaited === false && !TIMERS.test(maker)) return true;
      return DERIVES.test(maker) && this.hasEnded(argumentsIn(value)[0], depth + 1);
    };
    return depth < MAX_DEPTH && all.length > 0 && all.every(hasEnded);
  }

  #parentsOf(value: SyntaxNode): SyntaxNode[] {
    const { values } = this;
    if (calledName(value) === 'Done') return values.receiversOf(value);
    const maker = value.parent?.field === 'left' ? value.parent.parent?.child('right') : undefined;
    // The context of an errgroup is the second result of its call.
    const call = maker?.children[0] ?? value;
    return DERIVES.test(values.makerOf(call) ?? '') ? values.of(argumentsIn(call)[0]) : [];
  }
}

/** Returns the time after which a context or a timer's channel ends. */
export function timeoutOf(values: Values, node?: SyntaxNode): Duration | undefined {
  const made = values.madeBy(node).flatMap((value) => {
    const owner = calledName(value) === 'Done' ? values.receiversOf(value) : undefined;
    return (
      owner ?? (value.child('field')?.text === 'C' ? values.of(value.child('operand')) : value)
    );
  });
  const timers = made.filter((value) => TIMERS.test(values.makerOf(value) ?? ''));
  const [timer, other] = timers;
  const length = timer && (argumentsIn(timer).at(-1) ?? timer);
  return (
    length && { seconds: (other ? undefined : secondsOf(values, length)) ?? NaN, node: length }
  );
}
