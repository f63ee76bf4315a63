import { type CallExpression, type Node, type ParamPattern, visitorKeys } from 'oxc-parser';

export function childrenOf(node: Node): Node[] {
  return (visitorKeys[node.type] ?? []).flatMap((key) => {
    const child: Node | (Node | null)[] | null | undefined = Reflect.get(node, key);
    return [child].flat().filter((each) => each !== null && each !== undefined);
  });
}

/**
 * Returns a node and its descendants in source order, looking only inside those that `enters`
 * accepts.
 */
export function descendantsOf(root: Node, enters: (node: Node) => boolean = () => true): Node[] {
  const found: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node);
    if (enters(node)) for (const child of childrenOf(node).toReversed()) pending.push(child);
  }
  return found;
}

/** Like `descendantsOf`, but skips the insides of functions, which run at another time. */
export function stepsOf(root: Node): Node[] {
  return descendantsOf(root, (node) => !isFunction(node));
}

export function isCall(node: Node): node is CallExpression {
  return node.type === 'CallExpression';
}

export type FunctionNode = Node & {
  readonly params: readonly ParamPattern[];
  readonly body: Node | null;
};

export function isFunction(node: Node): node is FunctionNode {
  return /^(ArrowFunctionExpression|FunctionExpression|FunctionDeclaration)$/.test(node.type);
}

export function isClass({ type }: Node): boolean {
  return type === 'ClassDeclaration' || type === 'ClassExpression';
}

export function isLoop({ type }: Node): boolean {
  return /^(For(In|Of)?|(Do)?While)Statement$/.test(type);
}

export function isBranch({ type }: Node): boolean {
  return /^(If|Switch)Statement$|^(Conditional|Logical)Expression$|^CatchClause$/.test(type);
}

/** Strips the casts and parentheses around an expression. */
export function unwrap(node: Node): Node {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'TSTypeAssertion':
    case 'ParenthesizedExpression':
    case 'ChainExpression':
      return unwrap(node.expression);
    default:
      return node;
  }
}

/** Spells an expression as a name such as "process.on". A part that is not a name is left empty. */
export function dottedName(written: Node): string {
  const node = unwrap(written);
  if (node.type === 'Identifier' || node.type === 'PrivateIdentifier') return node.name;
  if (node.type === 'ThisExpression') return 'this';
  if (node.type !== 'MemberExpression') return '';
  return `${dottedName(node.object)}.${keyOf(node) ?? ''}`;
}

/** The name of a property or of a class's member, where it is defined or read. */
export function keyOf(node: Node): string | undefined {
  if (!('computed' in node) || node.type === 'TSEnumMember') return undefined;
  const key = 'key' in node ? node.key : node.property;
  return stringOf(key) ?? (node.computed ? undefined : dottedName(key));
}

export function stringOf(written: Node | null | undefined): string | undefined {
  const node = written && unwrap(written);
  if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  const isPlain = node?.type === 'TemplateLiteral' && node.expressions.length === 0;
  return isPlain ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
}

/** Returns the argument of a `require()` or `import()`. `loaders` are aliases of `require`. */
export function loadedBy(node: Node, loaders: readonly string[] = []): Node | undefined {
  if (node.type === 'ImportExpression') return node.source;
  if (!isCall(node)) return undefined;
  const name = dottedName(node.callee);
  return name === 'require' || loaders.includes(name) ? node.arguments[0] : undefined;
}
