import { posix } from 'node:path';
import { type CallExpression, type Node, parseSync } from 'oxc-parser';
import { append } from '../../source/collections.ts';
import type { Locatable } from '../../source/source-file.ts';
import type { Trace } from '../files.ts';
import type { Text } from '../text.ts';
import { resolveImport } from './resolve.ts';
import { bare, descendantsOf, dottedName, isCall, isFunction, stringOf } from './syntax.ts';

/** A name that comes from another module. */
export interface Binding {
  readonly specifier: string;
  /** Its name there; "default" for the module as a whole. */
  readonly exported: string;
}

/** One of the application's own source files. */
export class Module {
  readonly nodes: readonly Node[];
  readonly calls: readonly CallExpression[];
  /** What each name is given, anywhere in the file. Scopes are not told apart. */
  readonly values = new Map<string, Node[]>();
  readonly bindings = new Map<string, Binding>();
  /** What it imports, and where. */
  readonly specifiers = new Map<string, Node>();
  readonly imported = new Map<string, Module>();

  constructor(
    program: Node,
    private readonly text: Text,
  ) {
    this.nodes = descendantsOf(program);
    this.calls = this.nodes.filter(isCall);
    for (const node of this.nodes) {
      this.#noteImport(node);
      this.#noteValue(node);
    }
  }

  at({ start, end }: Node): Locatable {
    return this.text.at(start, end);
  }

  #noteImport(node: Node): void {
    const specifier = specifierOf(node);
    if (specifier !== undefined) this.specifiers.set(specifier, node);
    if (node.type === 'ImportDeclaration') {
      for (const each of node.specifiers) {
        const exported = each.type === 'ImportSpecifier' ? dottedName(each.imported) : 'default';
        this.bindings.set(each.local.name, { specifier: node.source.value, exported });
      }
    }
    const required =
      node.type === 'VariableDeclarator' && node.init && specifierOf(bare(node.init));
    if (!required) return;
    if (node.id.type === 'Identifier')
      this.bindings.set(node.id.name, { specifier: required, exported: 'default' });
    for (const each of node.id.type === 'ObjectPattern' ? node.id.properties : []) {
      if (each.type === 'Property')
        this.bindings.set(dottedName(each.value), {
          specifier: required,
          exported: dottedName(each.key),
        });
    }
  }

  #noteValue(node: Node): void {
    const note = (name: string, value: Node | null) =>
      value && append(this.values, name, bare(value));
    if (node.type === 'VariableDeclarator') note(dottedName(node.id), node.init);
    else if (node.type === 'AssignmentPattern') note(dottedName(node.left), node.right);
    else if (node.type === 'FunctionDeclaration' && node.id) note(node.id.name, node);
    else if (node.type === 'ExportDefaultDeclaration') note('default', node.declaration);
    else if (node.type === 'MethodDefinition' || node.type === 'PropertyDefinition')
      note(`this.${dottedName(node.key)}`, node.value);
    else if (node.type === 'AssignmentExpression') {
      const name = dottedName(node.left)
        .replace(/^module\.exports$/, 'default')
        .replace(/^(module\.)?exports\./, '');
      if (name !== dottedName(node.right) || isFunction(node.right)) note(name, node.right);
    }
  }
}

function specifierOf(node: Node): string | undefined {
  switch (node.type) {
    case 'ImportDeclaration':
      return node.importKind === 'type' ? undefined : node.source.value;
    case 'ExportAllDeclaration':
    case 'ExportNamedDeclaration':
      return node.exportKind === 'type' ? undefined : node.source?.value;
    case 'ImportExpression':
      return stringOf(node.source);
    case 'TSExternalModuleReference':
      return node.expression.value;
    case 'CallExpression':
      return dottedName(node.callee) === 'require' ? stringOf(node.arguments[0]) : undefined;
    default:
      return undefined;
  }
}

export interface Application {
  /** The entry points first. */
  readonly modules: readonly Module[];
  /** Parts of it that could not be read. */
  readonly missing: readonly string[];
}

const MOST_MODULES = 2000;
/** The parser is native code and recurses, so brackets nested this deep would end the process. */
const TOO_DEEP = /(?:[([{]\s*){500}/;

/** The entry points and all of the project's own code that they import. */
export function readApplication(entries: readonly Trace[]): Application {
  const modules = new Map<string, Module | undefined>();
  const missing: string[] = [];
  const pending: { module: Module; source: Trace }[] = [];

  function moduleOf(source: Trace): Module | undefined {
    if (modules.has(source.path)) return modules.get(source.path);
    const text = modules.size < MOST_MODULES ? source.files.read(source.path) : undefined;
    const module = text && parseModule(source.path, text);
    modules.set(source.path, module);
    if (module) pending.push({ module, source });
    else missing.push(posix.basename(source.path));
    return module;
  }

  for (const entry of entries) moduleOf(entry);
  for (const { module, source } of pending) {
    for (const specifier of module.specifiers.keys()) {
      const target = resolveImport(specifier, source);
      if (target.type === 'lost') missing.push(specifier);
      const imported = target.type === 'local' && moduleOf(target.source);
      if (imported) module.imported.set(specifier, imported);
    }
  }
  return { modules: pending.map(({ module }) => module), missing };
}

function parseModule(path: string, text: Text): Module | undefined {
  if (TOO_DEEP.test(text.content)) return undefined;
  const lang = /\.[mc]?ts$/.test(path) ? 'ts' : path.endsWith('.tsx') ? 'tsx' : 'jsx';
  // A syntax error gives an empty program, which would look like one without a handler.
  for (const sourceType of ['unambiguous', 'commonjs'] as const) {
    const { program, errors } = parseSync(path, text.content, {
      lang,
      sourceType,
      preserveParens: false,
    });
    if (errors.length === 0) return new Module(program, text);
  }
  return undefined;
}
