import type { CallExpression, Node, ObjectExpression } from 'oxc-parser';
import type { Module } from './modules.ts';
import type { Binding } from './names.ts';
import {
  dottedName,
  type FunctionNode,
  isCall,
  isClass,
  isFunction,
  keyOf,
  loadedBy,
  stepsOf,
  stringOf,
  unwrap,
} from './syntax.ts';

/** A piece of syntax, and what is needed to tell what its names mean. */
export interface Code<Syntax extends Node = Node> {
  readonly node: Syntax;
  readonly module: Module;
  /** The arguments of the enclosing functions, if we reached the code through a call. */
  readonly given?: ReadonlyMap<Node, readonly Code[]> | undefined;
}

/** What an expression stands for. */
export type Value =
  | { readonly type: 'code'; readonly code: Code }
  | { readonly type: 'module'; readonly module: Module }
  /** A global or a part of a package, such as "process.env.PORT", with its default if it has one. */
  | { readonly type: 'external'; readonly name: string; readonly fallback?: Code }
  /** A loop variable or callback parameter that takes each item of a list in turn. */
  | { readonly type: 'item'; readonly list: Code }
  | { readonly type: 'absent' | 'unknown' };

const UNKNOWN: Value = { type: 'unknown' };
const ABSENT: Value = { type: 'absent' };
const MOST_STEPS = 200;

/** Follows variables that are assigned once, imports, members, arguments, `bind` and factories. */
export function valueOf(code: Code): Value {
  return new Resolver().valueOf(code);
}

/** Returns the syntax that an expression leads to, if it is the application's own code. */
export function definitionOf(code: Code): Code | undefined {
  return new Resolver().definitionOf(code);
}

export function propertyOf(object: Code, key: string): Value {
  const resolver = new Resolver();
  return resolver.memberOf(resolver.valueOf(object), key);
}

/** Returns a name such as "process.exit" however it was imported, or else the name as written. */
export function nameOf(code: Code): string {
  const value = valueOf(code);
  return value.type === 'external' ? value.name : dottedName(code.node);
}

/** Binds a function's parameters to the arguments of one call. */
export function calledWith(callee: Code, args: readonly Code[]): Code {
  return { ...callee, given: new Map([...(callee.given ?? []), [callee.node, args]]) };
}

export function argumentsOf(call: Code<Node & Pick<CallExpression, 'arguments'>>): Code[] {
  return call.node.arguments.map((node) => ({ ...call, node }));
}

/** Resolves one value within a limit on steps, since definitions can be circular. */
class Resolver {
  #steps = 0;

  definitionOf(code: Code): Code | undefined {
    const value = this.valueOf(code);
    const whole = value.type === 'module' ? this.memberOf(value, 'default') : value;
    return whole.type === 'code' ? whole.code : undefined;
  }

  valueOf(code: Code): Value {
    if (++this.#steps > MOST_STEPS) return UNKNOWN;
    const node = unwrap(code.node);
    const { names } = code.module;
    const loaded = stringOf(loadedBy(node));
    if (loaded !== undefined) return importedBy(code.module, loaded);
    switch (node.type) {
      case 'Identifier': {
        const binding = names.variable(node.name, node);
        return binding ? this.#from(binding, code) : { type: 'external', name: node.name };
      }
      case 'ThisExpression': {
        const owner = names
          .ancestorsOf(node)
          .find((each) => isClass(each) || each.type === 'ObjectExpression');
        return owner ? { type: 'code', code: { ...code, node: owner } } : UNKNOWN;
      }
      case 'MemberExpression': {
        const key = keyOf(node);
        const object = this.valueOf({ ...code, node: node.object });
        return key === undefined ? UNKNOWN : this.memberOf(object, key);
      }
      case 'AwaitExpression':
        return this.valueOf({ ...code, node: node.argument });
      case 'CallExpression':
        return this.#resultOf({ ...code, node });
      default:
        return { type: 'code', code: { ...code, node } };
    }
  }

  memberOf(object: Value, key: string): Value {
    if (++this.#steps > MOST_STEPS) return UNKNOWN;
    if (object.type === 'module') return this.#exportOf(object.module, key);
    if (object.type === 'external') {
      const name = /^global(This)?$/.test(object.name) ? key : `${object.name}.${key}`;
      return { type: 'external', name };
    }
    if (object.type !== 'code') return UNKNOWN;
    const { code } = object;
    const { node } = code;
    if (node.type === 'ObjectExpression') return this.#entryOf({ ...code, node }, key);
    if (isClass(node)) return this.#from(code.module.names.member(node, key), code);
    const made = node.type === 'NewExpression' && this.definitionOf({ ...code, node: node.callee });
    return made ? this.memberOf({ type: 'code', code: made }, key) : UNKNOWN;
  }

  #from(binding: Binding, code: Code): Value {
    switch (binding.type) {
      case 'expression':
        return this.valueOf({ ...code, node: binding.node });
      case 'import':
        return importedBy(code.module, binding.specifier);
      case 'property':
        return this.memberOf(this.#from(binding.of, code), binding.key);
      case 'item':
        return { type: 'item', list: { ...code, node: binding.list } };
      case 'parameter':
        return this.#argumentFor({ ...code, node: binding.of }, binding.index);
      case 'default': {
        const value = this.#from(binding.of, code);
        const fallback = { ...code, node: binding.fallback };
        if (value.type === 'absent') return this.valueOf(fallback);
        return value.type === 'external' ? { ...value, fallback } : value;
      }
      case 'unknown':
        return UNKNOWN;
    }
  }

  #argumentFor(callee: Code, index: number): Value {
    const args = callee.given?.get(callee.node);
    if (args?.some(({ node }) => node.type === 'SpreadElement')) return UNKNOWN;
    if (args) return args[index] ? this.valueOf(args[index]) : ABSENT;
    const call = callee.module.names.parentOf(callee.node);
    const method = call && isCall(call) ? unwrap(call.callee) : undefined;
    const isForEach =
      method?.type === 'MemberExpression' && /^(forEach|map)$/.test(keyOf(method) ?? '');
    return isForEach && index === 0
      ? { type: 'item', list: { ...callee, node: method.object } }
      : UNKNOWN;
  }

  #exportOf(module: Module, key: string): Value {
    const { names, nodes, imported } = module;
    const exported = (name: string) => {
      const [binding, node] = [names.exported(name), nodes[0]];
      return binding && node && this.#from(binding, { node, module });
    };
    const named = exported(key);
    if (named) return named;
    for (const specifier of names.reexported) {
      const other = imported.get(specifier);
      const value = other ? this.memberOf({ type: 'module', module: other }, key) : UNKNOWN;
      if (value.type !== 'unknown') return value;
    }
    return this.memberOf(exported('default') ?? UNKNOWN, key);
  }

  #entryOf(object: Code<ObjectExpression>, key: string): Value {
    // A spread or a computed key may replace whatever comes before it.
    const entry = object.node.properties.findLast((each) => (keyOf(each) ?? key) === key);
    if (!entry) return ABSENT;
    return entry.type === 'Property' && keyOf(entry) === key
      ? this.valueOf({ ...object, node: entry.value })
      : UNKNOWN;
  }

  #resultOf(call: Code<CallExpression>): Value {
    const callee = unwrap(call.node.callee);
    const args = argumentsOf(call);
    if (callee.type === 'MemberExpression' && keyOf(callee) === 'bind')
      return this.valueOf({ ...call, node: callee.object });
    if (dottedName(callee) === 'Object.freeze' && args[0]) return this.valueOf(args[0]);
    const own = this.definitionOf({ ...call, node: callee });
    const result = own && isFunction(own.node) ? onlyResultOf(own.node) : undefined;
    return own && result
      ? this.valueOf({ ...calledWith(own, args), node: result })
      : { type: 'code', code: call };
  }
}

function importedBy(importer: Module, specifier: string): Value {
  const module = importer.imported.get(specifier);
  return module
    ? { type: 'module', module }
    : { type: 'external', name: specifier.replace(/^node:/, '') };
}

function onlyResultOf({ body }: FunctionNode): Node | undefined {
  if (body?.type !== 'BlockStatement') return body ?? undefined;
  const [only, ...others] = stepsOf(body).filter((node) => node.type === 'ReturnStatement');
  return others.length === 0 ? (only?.argument ?? undefined) : undefined;
}
