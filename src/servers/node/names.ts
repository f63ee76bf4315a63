import type { ImportDeclaration, Node } from 'oxc-parser';
import { append, getOrCreate } from '../../base/collections.ts';
import { childrenOf, dottedName, isClass, isFunction, isLoop, keyOf } from './syntax.ts';

/** Where a name gets its value. */
export type Origin =
  | { readonly type: 'expression'; readonly node: Node }
  | { readonly type: 'import'; readonly specifier: string }
  | { readonly type: 'parameter'; readonly of: Node; readonly index: number }
  | { readonly type: 'item'; readonly list: Node }
  /** Destructuring, which is also how a named import is taken from its module. */
  | { readonly type: 'property'; readonly of: Origin; readonly key: string }
  | { readonly type: 'default'; readonly of: Origin; readonly fallback: Node }
  | { readonly type: 'unknown' };

const UNKNOWN: Origin = { type: 'unknown' };

const expression = (node: Node): Origin => ({ type: 'expression', node });
const isBlock = (node: Node) =>
  /^(Program|BlockStatement|SwitchStatement)$/.test(node.type) || isLoop(node);

/** The variables of one file by their scopes, with the members of its classes and what it exports. */
export class Names {
  /** Modules of which it exports everything. */
  readonly passedOn: string[] = [];
  readonly #parents = new Map<Node, Node>();
  readonly #scopes = new Map<Node, Map<string, Origin[]>>();
  readonly #exports = new Map<string, Origin[]>();

  constructor(nodes: readonly Node[]) {
    for (const node of nodes) for (const child of childrenOf(node)) this.#parents.set(child, node);
    for (const node of nodes) this.#noteDeclaration(node);
    // Declarations are hoisted, so only now can an assignment find its variable.
    for (const node of nodes) {
      this.#noteAssignment(node);
      this.#noteExport(node);
    }
  }

  parentOf(node: Node): Node | undefined {
    return this.#parents.get(node);
  }

  /** From the innermost out. */
  ancestorsOf(node: Node): Node[] {
    const ancestors: Node[] = [];
    for (let each = this.parentOf(node); each; each = this.parentOf(each)) ancestors.push(each);
    return ancestors;
  }

  /** Nothing for a global. */
  variable(name: string, usedAt: Node): Origin | undefined {
    const origins = this.#originsOf(name, usedAt);
    return origins && only(origins);
  }

  member(ofClass: Node, key: string): Origin {
    return only(this.#scopes.get(ofClass)?.get(`this.${key}`) ?? []);
  }

  /** `module.exports` as a whole is "default". */
  exported(name: string): Origin | undefined {
    const origins = this.#exports.get(name);
    return origins && only(origins);
  }

  #originsOf(name: string, usedAt: Node): Origin[] | undefined {
    return this.ancestorsOf(usedAt)
      .map((scope) => this.#scopes.get(scope)?.get(name))
      .find(Boolean);
  }

  #declare(scope: Node | undefined, name: string, origin: Origin | undefined): void {
    if (!scope) return;
    const variables = getOrCreate(this.#scopes, scope, () => new Map<string, Origin[]>());
    const origins = getOrCreate(variables, name, (): Origin[] => []);
    if (origin) origins.push(origin);
  }

  #noteDeclaration(node: Node): void {
    const around = (isScope: (each: Node) => boolean) => this.ancestorsOf(node).find(isScope);
    const declareAll = (scope: Node | undefined, pattern: Node, origin: Origin | undefined) => {
      for (const [name, part] of namesIn(pattern, origin ?? UNKNOWN))
        this.#declare(scope, name, origin && part);
    };
    if (isFunction(node)) {
      for (const [index, parameter] of node.params.entries())
        declareAll(node, parameter, { type: 'parameter', of: node, index });
    }
    switch (node.type) {
      case 'FunctionDeclaration':
      case 'ClassDeclaration':
        if (node.id) this.#declare(around(isBlock), node.id.name, expression(node));
        break;
      case 'VariableDeclaration': {
        const parent = this.parentOf(node);
        const scope =
          node.kind === 'var'
            ? around((each) => isFunction(each) || each.type === 'Program')
            : around(isBlock);
        const item: Origin | undefined =
          parent?.type === 'ForOfStatement' || parent?.type === 'ForInStatement'
            ? { type: 'item', list: parent.right }
            : undefined;
        for (const { id, init } of node.declarations)
          declareAll(scope, id, init ? expression(init) : item);
        break;
      }
      case 'ImportDeclaration':
        for (const each of node.specifiers)
          this.#declare(around(isBlock), each.local.name, originOfImport(node, each));
        break;
      case 'MethodDefinition':
      case 'PropertyDefinition':
        if (node.value)
          this.#declare(around(isClass), `this.${keyOf(node)}`, expression(node.value));
        break;
      default:
    }
  }

  #noteAssignment(node: Node): void {
    if (node.type !== 'AssignmentExpression') return;
    const origin = node.operator === '=' ? expression(node.right) : UNKNOWN;
    const target = dottedName(node.left);
    const exported = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(target);
    if (exported) append(this.#exports, exported[1] ?? 'default', origin);
    else if (target.startsWith('this.'))
      this.#declare(this.ancestorsOf(node).find(isClass), target, origin);
    else
      for (const [name, part] of namesIn(node.left, origin))
        this.#originsOf(name, node)?.push(part);
  }

  #noteExport(node: Node): void {
    const note = (name: string, origin: Origin | undefined) =>
      append(this.#exports, name, origin ?? UNKNOWN);
    if (node.type === 'ExportDefaultDeclaration') note('default', expression(node.declaration));
    if (node.type === 'ExportAllDeclaration' && !node.exported)
      this.passedOn.push(node.source.value);
    if (node.type !== 'ExportNamedDeclaration') return;
    for (const { local, exported } of node.specifiers) {
      const origin = node.source
        ? importOf(node.source.value, dottedName(local))
        : expression(local);
      note(dottedName(exported), origin);
    }
    for (const name of namesDeclaredBy(node.declaration)) note(name, this.variable(name, node));
  }
}

/** What is given several values could have any of them. */
function only([origin, ...others]: readonly Origin[]): Origin {
  return origin && others.length === 0 ? origin : UNKNOWN;
}

function importOf(specifier: string, key: string): Origin {
  return { type: 'property', of: { type: 'import', specifier }, key };
}

function originOfImport(
  { source }: ImportDeclaration,
  imported: ImportDeclaration['specifiers'][number],
): Origin {
  return imported.type === 'ImportSpecifier'
    ? importOf(source.value, dottedName(imported.imported))
    : { type: 'import', specifier: source.value };
}

function namesDeclaredBy(declaration: Node | null): string[] {
  if (declaration?.type === 'VariableDeclaration')
    return declaration.declarations.flatMap(({ id }) => namesIn(id, UNKNOWN).map(([name]) => name));
  return declaration && 'id' in declaration && declaration.id ? [dottedName(declaration.id)] : [];
}

/** The names that a pattern binds, each with its part of the value. */
function namesIn(pattern: Node, origin: Origin): [string, Origin][] {
  switch (pattern.type) {
    case 'Identifier':
      return [[pattern.name, origin]];
    case 'AssignmentPattern':
      return namesIn(pattern.left, { type: 'default', of: origin, fallback: pattern.right });
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => {
        const key = keyOf(each);
        const part: Origin = key === undefined ? UNKNOWN : { type: 'property', of: origin, key };
        return namesIn(each.type === 'Property' ? each.value : each, part);
      });
    case 'ArrayPattern':
    case 'RestElement':
    case 'TSParameterProperty':
      return childrenOf(pattern).flatMap((each) => namesIn(each, UNKNOWN));
    default:
      return [];
  }
}
