import type { Node } from 'oxc-parser';
import { append, getOrCreate } from '../../base/collections.ts';
import { childrenOf, dottedName, isClass, isFunction, isLoop, keyOf } from './syntax.ts';

/** Where a name gets its value. */
export type Binding =
  | { readonly type: 'expression'; readonly node: Node }
  | { readonly type: 'import'; readonly specifier: string }
  | { readonly type: 'parameter'; readonly of: Node; readonly index: number }
  | { readonly type: 'item'; readonly list: Node }
  /** Destructuring, which is also how a named import is taken from its module. */
  | { readonly type: 'property'; readonly of: Binding; readonly key: string }
  | { readonly type: 'default'; readonly of: Binding; readonly fallback: Node }
  | { readonly type: 'unknown' };

const UNKNOWN: Binding = { type: 'unknown' };

const expression = (node: Node): Binding => ({ type: 'expression', node });
const isBlock = (node: Node) =>
  /^(Program|BlockStatement|SwitchStatement)$/.test(node.type) || isLoop(node);

/** The variables of one file by their scopes, with the members of its classes and what it exports. */
export class Names {
  /** The specifiers of the file's `export * from` statements. */
  readonly reexported: string[] = [];
  readonly #parents = new Map<Node, Node>();
  readonly #scopes = new Map<Node, Map<string, Binding[]>>();
  readonly #exports = new Map<string, Binding[]>();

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

  /** Returns the ancestors, innermost first. */
  ancestorsOf(node: Node): Node[] {
    const ancestors: Node[] = [];
    for (let each = this.parentOf(node); each; each = this.parentOf(each)) ancestors.push(each);
    return ancestors;
  }

  /** Returns undefined for a global. */
  variable(name: string, usedAt: Node): Binding | undefined {
    const bindings = this.#bindingsOf(name, usedAt);
    return bindings && soleBinding(bindings);
  }

  member(ofClass: Node, key: string): Binding {
    return soleBinding(this.#scopes.get(ofClass)?.get(`this.${key}`) ?? []);
  }

  /** The name "default" also stands for `module.exports` as a whole. */
  exported(name: string): Binding | undefined {
    const bindings = this.#exports.get(name);
    return bindings && soleBinding(bindings);
  }

  #bindingsOf(name: string, usedAt: Node): Binding[] | undefined {
    return this.ancestorsOf(usedAt)
      .map((scope) => this.#scopes.get(scope)?.get(name))
      .find(Boolean);
  }

  #declare(scope: Node | undefined, name: string, binding: Binding | undefined): void {
    if (!scope) return;
    const variables = getOrCreate(this.#scopes, scope, () => new Map<string, Binding[]>());
    const bindings = getOrCreate(variables, name, (): Binding[] => []);
    if (binding) bindings.push(binding);
  }

  #noteDeclaration(node: Node): void {
    const enclosing = (isScope: (each: Node) => boolean) => this.ancestorsOf(node).find(isScope);
    const declareAll = (scope: Node | undefined, pattern: Node, binding: Binding | undefined) => {
      for (const [name, part] of namesIn(pattern, binding ?? UNKNOWN))
        this.#declare(scope, name, binding && part);
    };
    if (isFunction(node)) {
      for (const [index, parameter] of node.params.entries())
        declareAll(node, parameter, { type: 'parameter', of: node, index });
    }
    switch (node.type) {
      case 'FunctionDeclaration':
      case 'ClassDeclaration':
        if (node.id) this.#declare(enclosing(isBlock), node.id.name, expression(node));
        break;
      case 'VariableDeclaration': {
        const parent = this.parentOf(node);
        const scope =
          node.kind === 'var'
            ? enclosing((each) => isFunction(each) || each.type === 'Program')
            : enclosing(isBlock);
        const item: Binding | undefined =
          parent?.type === 'ForOfStatement' || parent?.type === 'ForInStatement'
            ? { type: 'item', list: parent.right }
            : undefined;
        for (const { id, init } of node.declarations)
          declareAll(scope, id, init ? expression(init) : item);
        break;
      }
      case 'ImportDeclaration':
        for (const each of node.specifiers)
          this.#declare(
            enclosing(isBlock),
            each.local.name,
            bindingOfImport(node.source.value, each),
          );
        break;
      case 'MethodDefinition':
      case 'PropertyDefinition':
        if (node.value)
          this.#declare(enclosing(isClass), `this.${keyOf(node)}`, expression(node.value));
        break;
      default:
    }
  }

  #noteAssignment(node: Node): void {
    if (node.type !== 'AssignmentExpression') return;
    const binding = node.operator === '=' ? expression(node.right) : UNKNOWN;
    const target = dottedName(node.left);
    const exported = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(target);
    if (exported) append(this.#exports, exported[1] ?? 'default', binding);
    else if (target.startsWith('this.'))
      this.#declare(this.ancestorsOf(node).find(isClass), target, binding);
    else
      for (const [name, part] of namesIn(node.left, binding))
        this.#bindingsOf(name, node)?.push(part);
  }

  #noteExport(node: Node): void {
    const note = (name: string, binding: Binding | undefined) =>
      append(this.#exports, name, binding ?? UNKNOWN);
    if (node.type === 'ExportDefaultDeclaration') note('default', expression(node.declaration));
    if (node.type === 'ExportAllDeclaration' && !node.exported)
      this.reexported.push(node.source.value);
    if (node.type !== 'ExportNamedDeclaration') return;
    for (const { local, exported } of node.specifiers) {
      const binding = node.source
        ? importOf(node.source.value, dottedName(local))
        : expression(local);
      note(dottedName(exported), binding);
    }
    for (const name of namesDeclaredBy(node.declaration)) note(name, this.variable(name, node));
  }
}

/** A name that is assigned several times is unknown, since it could have any of the values. */
function soleBinding([binding, ...others]: readonly Binding[]): Binding {
  return binding && others.length === 0 ? binding : UNKNOWN;
}

function importOf(specifier: string, key: string): Binding {
  return { type: 'property', of: { type: 'import', specifier }, key };
}

function bindingOfImport(specifier: string, clause: Node): Binding {
  return clause.type === 'ImportSpecifier'
    ? importOf(specifier, dottedName(clause.imported))
    : { type: 'import', specifier };
}

function namesDeclaredBy(declaration: Node | null): string[] {
  if (declaration?.type === 'VariableDeclaration')
    return declaration.declarations.flatMap(({ id }) => namesIn(id, UNKNOWN).map(([name]) => name));
  return declaration && 'id' in declaration && declaration.id ? [dottedName(declaration.id)] : [];
}

/** The names that a pattern binds, each with its part of the value. */
function namesIn(pattern: Node, binding: Binding): [string, Binding][] {
  switch (pattern.type) {
    case 'Identifier':
      return [[pattern.name, binding]];
    case 'AssignmentPattern':
      return namesIn(pattern.left, { type: 'default', of: binding, fallback: pattern.right });
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => {
        const key = keyOf(each);
        const part: Binding = key === undefined ? UNKNOWN : { type: 'property', of: binding, key };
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
