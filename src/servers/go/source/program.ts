import { posix } from 'node:path';
import { append, getOrCreate } from '../../../base/collections.ts';
import { unreadable, Unseen } from '../../../base/unseen.ts';
import type { Parse } from '../../syntax/parser.ts';
import type { SyntaxNode } from '../../syntax/syntax-node.ts';
import type { GoBuild } from '../build/command.ts';
import { folderOfImport, modulesAround } from '../build/modules.ts';
import { sourceFilesIn } from '../build/packages.ts';
import { lastNameOf, namesIn, partsOf, stringIn } from './syntax.ts';

interface GoPackage {
  name: string;
  /** The identifiers that its top level declares, but for methods. */
  readonly names: Map<string, SyntaxNode>;
}

interface GoFile {
  readonly package: GoPackage;
  readonly imports: { path: string; name: string | undefined; local: GoPackage | undefined }[];
}

/** Generated messages and clients are large, and say nothing about how a program runs. */
const GENERATED = /\.pb(\.\w+)?\.go$|\/zz_generated[^/]*$/;
const SCOPE =
  /^(block|func_literal|(function|method)_declaration|(if|for|\w+_switch)_statement|\w+_case)$/;
const MOST_FILES = 2500;

/** A main package and the local packages that it imports, with what each name refers to. */
export class GoProgram {
  /** Why some of the source was not read, so that the absence of a call proves nothing. */
  readonly unseen: Unseen[] = [];
  /** The import paths of the packages that are not local. */
  readonly libraries = new Set<string>();
  readonly main: SyntaxNode | undefined;
  readonly #files = new Map<SyntaxNode, GoFile>();
  readonly #scopes = new Map<SyntaxNode, Map<string, SyntaxNode[]>>();
  readonly #declarations = new Map<SyntaxNode, SyntaxNode | undefined>();

  constructor({ files, folder: start, listed, tags }: GoBuild, parse: Parse) {
    const modules = modulesAround(files, start);
    const packages = new Map<string, GoPackage>();
    const packageIn = (folder: string) =>
      getOrCreate(packages, folder, (): GoPackage => ({ name: '', names: new Map() }));
    const first = packageIn(start);
    for (const [folder, own] of packages) {
      const paths = (own === first ? listed : undefined) ?? sourceFilesIn(files, folder, tags);
      if (paths.length === 0) this.unseen.push(unreadable(`the Go package in ${folder}`));
      if (this.#files.size > MOST_FILES) {
        this.unseen.push(new Unseen('left-out', `it has more than ${MOST_FILES} files of Go`));
        break;
      }
      for (const path of paths.filter((each) => !GENERATED.test(each))) {
        const text = files.read(path);
        const tree = text && parse(text);
        if (!tree || tree.hasErrors) this.unseen.push(unreadable(posix.basename(path)));
        if (!tree) continue;
        this.#add(tree.root, own, (imported) => {
          const place = folderOfImport(imported, modules);
          return place === undefined ? undefined : packageIn(place);
        });
      }
    }
    this.main = first.names.get('main')?.parent;
  }

  get roots(): SyntaxNode[] {
    return [...this.#files.keys()];
  }

  /** Returns the identifier that declares a local name, which may be written as `package.Name`. */
  declarationOf(node: SyntaxNode): SyntaxNode | undefined {
    if (!this.#declarations.has(node)) this.#declarations.set(node, this.#lookUp(node));
    return this.#declarations.get(node);
  }

  #lookUp(node: SyntaxNode): SyntaxNode | undefined {
    if (!node.type.endsWith('identifier'))
      return this.#importOf(node)?.local?.names.get(lastNameOf(node));
    const name = node.text;
    for (let scope = node.parent; scope; scope = scope.parent) {
      const file = this.#files.get(scope);
      if (file) return file.package.names.get(name);
      if (!SCOPE.test(scope.type)) continue;
      const found = this.#namesIn(scope)
        .get(name)
        ?.findLast((each) => each === node || statementOf(each).end <= node.start);
      if (found) return found;
    }
    return undefined;
  }

  /** Returns a name such as "net/http.Server" for a member of a library, without a major version. */
  libraryNameOf(node: SyntaxNode): string | undefined {
    const imported = this.#importOf(node);
    return imported && !imported.local
      ? `${withoutVersion(imported.path)}.${lastNameOf(node)}`
      : undefined;
  }

  /** Whether a selector picks a member of a package, and not of a value. */
  isQualified(node: SyntaxNode): boolean {
    return this.#importOf(node) !== undefined;
  }

  #add(root: SyntaxNode, own: GoPackage, find: (path: string) => GoPackage | undefined): void {
    const file: GoFile = { package: own, imports: [] };
    this.#files.set(root, file);
    for (const top of root.children) {
      if (top.type === 'package_clause') own.name = top.children[0]?.text ?? '';
      for (const name of declaredBy(top)) own.names.set(name.text, name);
      for (const spec of top.type === 'import_declaration' ? top.find(['import_spec']) : []) {
        const path = stringIn(spec.child('path')) ?? '';
        const local = find(path);
        if (!local) this.libraries.add(path);
        // The name of a local package is only known once that has been read.
        const name = spec.child('name')?.text ?? (local ? undefined : usualNameOf(path));
        file.imports.push({ path, name, local });
      }
    }
  }

  #importOf(node: SyntaxNode) {
    const qualifier = node.child('package') ?? node.child('operand');
    if (!qualifier?.type.endsWith('identifier') || lastNameOf(node) === '') return undefined;
    const root = node.ancestor('source_file');
    const name = qualifier.text;
    const imported = (root && this.#files.get(root))?.imports.find(
      (each) => (each.name ?? (each.local?.name || usualNameOf(each.path))) === name,
    );
    return imported && !this.declarationOf(qualifier) ? imported : undefined;
  }

  #namesIn(scope: SyntaxNode): Map<string, SyntaxNode[]> {
    return getOrCreate(this.#scopes, scope, () => {
      const names = new Map<string, SyntaxNode[]>();
      for (const name of partsOf(scope).flatMap(declaredBy)) append(names, name.text, name);
      return names;
    });
  }
}

/** A name is in scope from the end of its declaration on, so `ctx := f(ctx)` reads the outer one. */
function statementOf(name: SyntaxNode): SyntaxNode {
  return (name.parent?.type === 'expression_list' ? name.parent.parent : name.parent) ?? name;
}

/** Returns the names that a statement declares in the scope that holds it. */
function declaredBy(node: SyntaxNode): SyntaxNode[] {
  switch (node.type) {
    case 'function_declaration':
    case 'short_var_declaration':
    case 'receive_statement':
    case 'range_clause':
    case 'parameter_declaration':
    case 'variadic_parameter_declaration':
    case 'var_spec':
    case 'const_spec':
    case 'type_spec':
    case 'type_alias':
      return namesIn(node);
    case 'parameter_list':
    case 'var_declaration':
    case 'var_spec_list':
    case 'const_declaration':
    case 'type_declaration':
    case 'for_clause':
      return node.children.flatMap(declaredBy);
    default:
      return [];
  }
}

function withoutVersion(path: string): string {
  return path.replace(/[/.]v\d+(?=\/|$)/, '');
}

/** A library's source is not at hand, so the name of its package is told from its path. */
function usualNameOf(path: string): string {
  return posix.basename(withoutVersion(path)).replaceAll(/^go-|[-.]go$|-/g, '');
}
