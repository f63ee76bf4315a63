import type { Locatable } from '../../base/source-file.ts';
import type { Text } from '../../container/text.ts';

/** A node of a syntax tree. Types and field names are those of the language's tree-sitter grammar. */
export class SyntaxNode {
  /** The named children, and the tokens that fill a field, such as an operator. Comments are left out. */
  readonly children: SyntaxNode[] = [];

  /** @param field The field of its parent that the node fills, if it fills one. */
  constructor(
    readonly type: string,
    readonly field: string | undefined,
    readonly parent: SyntaxNode | undefined,
    readonly start: number,
    readonly end: number,
    private readonly source: Text,
  ) {}

  get text(): string {
    return this.source.content.slice(this.start, this.end);
  }

  get at(): Locatable {
    return this.source.at(this.start, this.end);
  }

  child(field: string): SyntaxNode | undefined {
    return this.children.find((child) => child.field === field);
  }

  childrenIn(field: string): SyntaxNode[] {
    return this.children.filter((child) => child.field === field);
  }

  /** Whether another node of the same file lies within this one. */
  contains(other: SyntaxNode): boolean {
    return this.start <= other.start && other.end <= this.end;
  }

  /** Returns the nearest enclosing node of one of these types. */
  ancestor(...types: readonly string[]): SyntaxNode | undefined {
    let node = this.parent;
    while (node && !types.includes(node.type)) node = node.parent;
    return node;
  }

  /**
   * Returns the nodes of these types at or below this one, in the order of the source.
   * @param enters Whether to look inside a node below this one. By default the search enters all.
   */
  find(types: readonly string[], enters?: (node: SyntaxNode) => boolean): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    const pending: SyntaxNode[] = [this];
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (types.includes(node.type)) found.push(node);
      if (node !== this && enters && !enters(node)) continue;
      for (const child of node.children.toReversed()) pending.push(child);
    }
    return found;
  }
}
