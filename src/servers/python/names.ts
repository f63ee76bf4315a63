import { getOrCreate, groupBy } from '../../base/collections.ts';
import { NodeEvaluator } from '../syntax/node-evaluator.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { bindingsOf, SCOPES } from './bindings.ts';
import { isOutsideFunctions, lastNameOf, positionalsOf } from './calls.ts';
import { memberOf, type Module, type Modules } from './modules.ts';

const MAX_DEPTH = 40;
const DEFINITIONS = ['function_definition', 'class_definition'];

/** What an expression stands for. */
export type Referent =
  /** Something of a package or of Python, named as in "flask.Flask().run". `call` made its object. */
  | { readonly type: 'external'; readonly name: string; readonly call?: SyntaxNode | undefined }
  | { readonly type: 'package'; readonly name: string; readonly from: Module | undefined }
  | { readonly type: 'function' | 'class'; readonly node: SyntaxNode }
  | { readonly type: 'instance'; readonly node: SyntaxNode; readonly call?: SyntaxNode };

/** Follows names through imports, assignments, `self` and returned values. */
export class Names {
  readonly #referents = new NodeEvaluator<Referent | undefined>(
    (node) => this.#resolve(node),
    undefined,
    MAX_DEPTH,
  );
  readonly #definitions = new Map<SyntaxNode, Map<string | undefined, SyntaxNode[]>>();
  readonly #fields = new Map<SyntaxNode, Map<string | undefined, SyntaxNode[]>>();
  /** Modules may import each other's names in a circle, so each is asked only once at a time. */
  readonly #asked = new Set<SyntaxNode>();

  constructor(private readonly modules: Modules) {}

  of(node: SyntaxNode | undefined): Referent | undefined {
    return this.#referents.of(node);
  }

  /** Returns the full name of something outside the user's code, and otherwise an empty one. */
  externalOf(node: SyntaxNode | undefined): string {
    const referent = this.of(node);
    return referent?.type === 'external' ? referent.name : '';
  }

  calleeOf(call: SyntaxNode): string {
    return this.externalOf(call.child('function'));
  }

  /** Returns the call that made an object. */
  makerOf(node: SyntaxNode | undefined): SyntaxNode | undefined {
    const referent = this.of(node);
    return referent && 'call' in referent ? referent.call : undefined;
  }

  /** Returns what a name stands for in a module, a class or a function. */
  inScope(scope: SyntaxNode, name: string): Referent | undefined {
    const definitions = getOrCreate(this.#definitions, scope, () =>
      groupBy(
        scope
          .find(DEFINITIONS, ({ type }) => !SCOPES.includes(type))
          .filter((each) => each !== scope),
        (each) => each.child('name')?.text,
      ),
    );
    const definition = definitions.get(name)?.at(-1);
    if (definition) return this.of(definition);
    return lastResolved(bindingsOf(scope, name), (binding) => this.#bound(binding, name));
  }

  basesOf(definition: SyntaxNode): Referent[] {
    return (definition.child('superclasses')?.children ?? []).flatMap(
      (each) => this.of(each) ?? [],
    );
  }

  #resolve(node: SyntaxNode): Referent | undefined {
    switch (node.type) {
      case 'identifier':
        return this.#identifier(node);
      case 'attribute':
        return this.#member(this.of(node.child('object')), lastNameOf(node));
      case 'call':
        return this.#result(node);
      case 'function_definition':
      case 'lambda':
        return { type: 'function', node };
      case 'class_definition':
        return { type: 'class', node };
      case 'assignment':
        return this.of(node.child('right'));
      case 'await':
      case 'parenthesized_expression':
      case 'return_statement':
        return this.of(node.children[0]);
      default:
        return undefined;
    }
  }

  #identifier(use: SyntaxNode): Referent | undefined {
    const name = use.text;
    const owner = name === 'self' || name === 'cls' ? use.ancestor('class_definition') : undefined;
    if (owner) return { type: 'instance', node: owner };
    const own = use.ancestor(...SCOPES);
    for (let scope = own; scope; scope = scope.ancestor(...SCOPES)) {
      if (scope.type === 'class_definition' && scope !== own) continue;
      const referent = this.inScope(scope, name);
      const isBound = bindingsOf(scope, name).some(({ type }) => type !== 'import_from_statement');
      if (referent ?? isBound) return referent;
    }
    return /^(print|exit|quit|super|globals|SystemExit|KeyboardInterrupt)$/.test(name)
      ? { type: 'external', name }
      : undefined;
  }

  #bound(binding: SyntaxNode, name: string): Referent | undefined {
    if (binding.type.startsWith('import_')) return this.#imported(binding, name);
    if (binding.type === 'as_pattern_target') return this.of(binding.parent?.children[0]);
    if (binding.type !== 'global_statement' && binding.type !== 'nonlocal_statement')
      return binding.child('left')?.type === 'identifier' ? this.of(binding) : undefined;
    const scope = binding.ancestor(...SCOPES);
    const assignments = scope ? bindingsOf(scope, name) : [];
    return lastResolved(assignments, (each) => this.of(each));
  }

  #imported(statement: SyntaxNode, name: string): Referent | undefined {
    const from = this.modules.of(statement);
    const source = statement.child('module_name')?.text;
    const item = statement
      .childrenIn('name')
      .find((each) => (each.child('alias') ?? each).text === name);
    const written = (item?.child('name') ?? item)?.text;
    if (source === undefined) return this.#package(written ?? name, from);
    const member = this.#member(this.#package(source, from), written ?? name);
    // Of a package's names, only those of `signal` are sure enough to have come with its `*`.
    const isSure =
      item ?? (member?.type !== 'external' || /^signal\.(signal|SIG)/.test(member.name));
    return isSure ? member : undefined;
  }

  #package(name: string, from: Module | undefined): Referent {
    const isOwn =
      name.startsWith('.') ||
      this.modules.named(name) !== undefined ||
      this.modules.isPackage(name);
    return isOwn ? { type: 'package', name, from } : { type: 'external', name };
  }

  #member(owner: Referent | undefined, name: string): Referent | undefined {
    if (!owner || owner.type === 'function') return undefined;
    if (owner.type === 'external') return { ...owner, name: `${owner.name}.${name}` };
    if (owner.type === 'package') {
      const root = this.modules.named(owner.name, owner.from)?.root;
      const inner = memberOf(owner.name, name);
      if (
        this.modules.named(inner, owner.from) ??
        (!root && this.modules.isPackage(inner, owner.from))
      )
        return { ...owner, name: inner };
      return root && this.#once(root, () => this.inScope(root, name));
    }
    const { node } = owner;
    const call = 'call' in owner ? owner.call : undefined;
    const inherited = (base: Referent) =>
      base.type === 'external'
        ? { ...base, name: `${base.name}().${name}`, call }
        : this.#member(base, name);
    return (
      this.inScope(node, name) ??
      lastResolved(this.#fieldsOf(node).get(`self.${name}`) ?? [], (each) => this.of(each)) ??
      this.#once(node, () => lastResolved(this.basesOf(node).toReversed(), inherited))
    );
  }

  #once(scope: SyntaxNode, find: () => Referent | undefined): Referent | undefined {
    if (this.#asked.has(scope)) return undefined;
    this.#asked.add(scope);
    const referent = find();
    this.#asked.delete(scope);
    return referent;
  }

  #fieldsOf(definition: SyntaxNode): Map<string | undefined, SyntaxNode[]> {
    return getOrCreate(this.#fields, definition, () =>
      groupBy(definition.find(['assignment']), (each) => each.child('left')?.text),
    );
  }

  #result(call: SyntaxNode): Referent | undefined {
    const callee = this.of(call.child('function'));
    if (callee?.type === 'class') return { type: 'instance', node: callee.node, call };
    if (callee?.type === 'function')
      return lastResolved(callee.node.find(['return_statement'], isOutsideFunctions), (each) =>
        this.of(each),
      );
    if (callee?.type !== 'external') return undefined;
    if (callee.name === 'functools.partial') return this.of(positionalsOf(call)[0]);
    return { type: 'external', name: `${callee.name}()`, call };
  }
}

/** Returns what the last item that resolves stands for, since `server = None` usually comes before the real value. */
function lastResolved<Item>(
  items: readonly Item[],
  resolve: (item: Item) => Referent | undefined,
): Referent | undefined {
  for (const item of items.toReversed()) {
    const referent = resolve(item);
    if (referent) return referent;
  }
  return undefined;
}
