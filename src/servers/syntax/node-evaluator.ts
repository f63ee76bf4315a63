import type { SyntaxNode } from './syntax-node.ts';

/**
 * Works out something about each syntax node once. The user's source may define a name by itself, or
 * through a chain that would overflow the stack, and both give `unknown`.
 */
export class NodeEvaluator<Result> {
  readonly #results = new Map<SyntaxNode, { readonly result: Result }>();
  #depth = 0;

  /** @param evaluate It may ask this evaluator about other nodes. */
  constructor(
    private readonly evaluate: (node: SyntaxNode) => Result,
    private readonly unknown: Result,
    private readonly maxDepth: number,
  ) {}

  of(node: SyntaxNode | undefined): Result {
    if (!node || this.#depth > this.maxDepth) return this.unknown;
    const known = this.#results.get(node);
    if (known) return known.result;
    // A node that leads back to itself finds this entry, which ends the circle.
    this.#results.set(node, { result: this.unknown });
    this.#depth++;
    const result = this.evaluate(node);
    this.#depth--;
    this.#results.set(node, { result });
    return result;
  }
}
