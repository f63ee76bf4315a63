import { type CallExpression, type Node, visitorKeys } from 'oxc-parser';

export function childrenOf(node: Node): Node[] {
  return (visitorKeys[node.type] ?? []).flatMap((key) => {
    const child: Node | (Node | null)[] | null | undefined = Reflect.get(node, key);
    return [child].flat().filter((each) => each !== null && each !== undefined);
  });
}

/** A node and all below it, in source order. */
export function descendantsOf(root: Node): Node[] {
  const found: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node);
    for (const child of childrenOf(node).toReversed()) pending.push(child);
  }
  return found;
}

export function isCall(node: Node): node is CallExpression {
  return node.type === 'CallExpression';
}

export function isFunction({ type }: Node): boolean {
  return /^(ArrowFunctionExpression|FunctionExpression|FunctionDeclaration)$/.test(type);
}

/** Without the casts and brackets around it. */
export function bare(node: Node): Node {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'ParenthesizedExpression':
    case 'ChainExpression':
      return bare(node.expression);
    default:
      return node;
  }
}

/** "process.on" for what is called; a part that is no name is left empty. */
export function dottedName(written: Node): string {
  const node = bare(written);
  if (node.type === 'Identifier' || node.type === 'PrivateIdentifier') return node.name;
  if (node.type === 'ThisExpression') return 'this';
  if (node.type !== 'MemberExpression') return '';
  const property = node.computed ? (stringOf(node.property) ?? '') : dottedName(node.property);
  return `${node.object.type === 'CallExpression' ? '' : dottedName(node.object)}.${property}`;
}

export function stringOf(written: Node | null | undefined): string | undefined {
  const node = written && bare(written);
  if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  const isPlain = node?.type === 'TemplateLiteral' && node.expressions.length === 0;
  return isPlain ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
}

/** The value of a key in an object literal. */
export function propertyOf(object: Node | undefined, name: string): Node | undefined {
  if (object?.type !== 'ObjectExpression') return undefined;
  const property = object.properties.findLast(
    (each) => each.type === 'Property' && (stringOf(each.key) ?? dottedName(each.key)) === name,
  );
  return property?.type === 'Property' ? property.value : undefined;
}
