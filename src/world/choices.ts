/** In seconds. The longest give one pod time to stop, and another time to start and get ready. */
const DELAYS = [0, 0, 0, 1, 2, 4, 10, 25];
/** How far apart two scores can be, and the lower still win in a trial that follows the scores. */
const SCORE_NOISE = 0.1;

/**
 * Makes the choices that Kubernetes leaves open, such as which node a pod gets or who acts first.
 * Trial 0 makes the usual choice, trial 1 the opposite, and later trials a seeded random one.
 */
export class Choices {
  #state: number;

  constructor(readonly trial: number) {
    this.#state = trial * 0x9e_37_79_b9;
  }

  /**
   * Every other random trial follows the scores, as the real scheduler does. That spreads small pods
   * over the nodes, and so leaves no room for a large one more often than chance would.
   */
  best<Item>(options: readonly Item[], scoreOf: (item: Item) => number): Item | undefined {
    if (options.length < 2) return options[0];
    if (this.trial > 1 && this.trial % 2 === 0)
      return options[Math.floor(this.#random() * options.length)];
    const scores = options.map((item) => {
      if (this.trial < 2) return this.trial === 0 ? scoreOf(item) : -scoreOf(item);
      return scoreOf(item) + this.#random() * SCORE_NOISE;
    });
    return options[scores.indexOf(Math.max(...scores))];
  }

  order<Item>(items: Iterable<Item>): Item[] {
    const listed = [...items];
    if (this.trial < 2) return this.trial === 0 ? listed : listed.toReversed();
    return listed
      .map((item) => ({ item, rank: this.#random() }))
      .toSorted((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }

  /** Whether something that can go two ways goes the way that it does not in the usual trial. */
  goesOtherWay(): boolean {
    return this.trial < 2 ? this.trial === 1 : this.#random() < 0.5;
  }

  /** Adds a delay, since pods do not all take equally long and their order can matter. */
  vary(seconds: number): number {
    return seconds + this.delay();
  }

  /** Returns how many seconds later than usual something happens. */
  delay(): number {
    return this.trial < 2 ? 0 : (DELAYS[Math.floor(this.#random() * DELAYS.length)] ?? 0);
  }

  /** Returns a number in [0, 1) from the mulberry32 generator. */
  #random(): number {
    this.#state = (this.#state + 0x6d_2b_79_f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
}
