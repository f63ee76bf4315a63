import { posix } from 'node:path';
import { foldersUpFrom, resolvePath, type Trace } from '../../container/files.ts';
import type { Text } from '../../container/text.ts';
import type { Parse } from '../syntax/parser.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { calledNameOf, stringsIn } from './calls.ts';

const MOST_MODULES = 2000;
/** Calls that import a module whose name is in a string, as `uvicorn.run("shop.main:app")` does. */
const IMPORTS_BY_NAME =
  /^(import_module|__import__|run|Config|Celery|config_from_object|setdefault)$/;
const DOTTED_NAME = /^[A-Za-z_][\w.]*(:[\w.]+)?$/;
/** What a build generates, and which handles no signal. */
const GENERATED = /(_pb2(_grpc)?|\b_?_version(__)?)$/;

export interface Module {
  readonly place: Trace;
  readonly root: SyntaxNode;
}

/** Loads the user's own modules, as Python's imports would find them. */
export class Modules {
  /** The modules and imports that are the user's, and that we could not read. */
  readonly missing = new Set<string>();
  readonly #byText = new Map<Text, Module>();
  readonly #byRoot = new Map<SyntaxNode, Module>();
  readonly #roots: Trace[];
  readonly #followed = new Set<Module>();

  /** @param roots The folders of `sys.path` that may hold the user's code. */
  constructor(
    private readonly parse: Parse,
    roots: readonly Trace[],
  ) {
    this.#roots = [...roots];
  }

  /** Returns the modules that have been loaded, and all that they import. */
  withImports(): Module[] {
    // The map grows while it is walked.
    for (const module of this.#byText.values()) {
      if (!this.#followed.has(module)) this.#follow(module);
      this.#followed.add(module);
    }
    return [...this.#byText.values()];
  }

  of(node: SyntaxNode): Module | undefined {
    return this.#byRoot.get(node.ancestor('module') ?? node);
  }

  at(place: Trace, text = place.files.read(place.path)): Module | undefined {
    const known = text && this.#byText.get(text);
    if (!text || known) return known;
    if (this.#byText.size >= MOST_MODULES) {
      this.missing.add(posix.basename(place.path));
      return undefined;
    }
    const { root, hasErrors } = this.parse(text);
    if (hasErrors) this.missing.add(posix.basename(place.path));
    const module = { place, root };
    this.#byText.set(text, module);
    this.#byRoot.set(root, module);
    return module;
  }

  /** Loads a module such as "shop.main" or "..main", and the packages above it. */
  named(name: string, from?: Module): Module | undefined {
    for (const place of this.#placesOf(name, from)) {
      const { files, path } = place;
      const found = [`${path}/__init__.py`, `${path}.py`].find((each) => files.read(each));
      if (found === undefined) continue;
      const module = this.at({ files, path: found });
      for (const folder of foldersUpFrom(path).slice(1, name.split('.').length))
        this.at({ files, path: posix.join(folder, '__init__.py') });
      return module;
    }
    return undefined;
  }

  /** Loads the module of an application, written as "shop.main:app" or "shop/main.py". */
  ofApplication(written: string): Module | undefined {
    const name = written.replace(/:.*/s, '');
    const [first] = this.#roots;
    if (!/\/|\.py$/.test(name)) return /^\w/.test(name) ? this.named(name) : undefined;
    const path = resolvePath(first?.path ?? '/', name.replace(/(\.py)?$/, '.py'));
    const module = first && this.at({ files: first.files, path });
    if (module) this.#roots.push({ files: first.files, path: posix.dirname(path) });
    return module;
  }

  /** Loads the modules that match a pattern below any root, as frameworks find them. */
  matching(pattern: string): Module[] {
    return this.#roots.flatMap(({ files, path }) =>
      files.glob(posix.join(path, pattern)).flatMap((each) => this.at({ files, path: each }) ?? []),
    );
  }

  /** Whether a name is that of a folder of the user's code, which needs no `__init__.py`. */
  isPackage(name: string, from?: Module): boolean {
    return this.#placesOf(name, from).some(({ files, path }) =>
      ['*.py', '*/*.py'].some((each) => files.glob(`${path}/${each}`).length > 0),
    );
  }

  #placesOf(name: string, from: Module | undefined): Trace[] {
    const dots = name.length - name.replace(/^\.+/, '').length;
    const relative = name.slice(dots).replaceAll('.', '/');
    const importer = from ? [from.place] : [];
    const roots = dots === 0 ? this.#roots : importer;
    return roots.map(({ files, path }) => ({
      files,
      path: resolvePath(path, `${'../'.repeat(dots)}${relative}`),
    }));
  }

  #follow(module: Module): void {
    for (const node of module.root.find(['import_statement', 'import_from_statement', 'call'])) {
      if (node.type === 'call') {
        this.#followCall(node, module);
        continue;
      }
      const names = node.childrenIn('name').map((each) => (each.child('name') ?? each).text);
      const from = node.child('module_name')?.text;
      // An import that may fail is usually one of local settings.
      const isOptional = node.parent?.parent?.type === 'try_statement';
      for (const name of from === undefined ? names : [from])
        if (!this.named(name, module) && !isOptional && this.#isLost(name, module))
          this.missing.add(name);
      if (from !== undefined) for (const name of names) this.named(memberOf(from, name), module);
    }
  }

  #isLost(name: string, from: Module): boolean {
    if (GENERATED.test(name) || this.isPackage(name, from)) return false;
    const [top = ''] = name.split('.');
    const isOpaque = this.#placesOf(name, from).some(
      ({ files, path }) => files.lookUp(`${path}.py`) === 'opaque',
    );
    return top === '' || isOpaque || this.named(`${top}.__init__`) !== undefined;
  }

  #followCall(call: SyntaxNode, module: Module): void {
    const name = calledNameOf(call);
    const args = call.child('arguments');
    if (/^sys\.path\.(append|insert)$/.test(call.child('function')?.text ?? '')) {
      // The folder is usually worked out from `__file__`, so each one above the file is tried.
      const { files, path } = module.place;
      for (const folder of foldersUpFrom(posix.dirname(path)))
        for (const added of [folder, resolvePath(folder, stringsIn(args).join('/'))])
          if (!this.#roots.some((root) => root.files === files && root.path === added))
            this.#roots.push({ files, path: added });
    }
    if (!IMPORTS_BY_NAME.test(name)) return;
    for (const text of stringsIn(args))
      if (DOTTED_NAME.test(text)) this.named(text.replace(/:.*/, ''));
    const [first] = args?.children ?? [];
    const isLiteral = first?.type === 'string' && first.find(['interpolation']).length === 0;
    if (name.includes('import') && !isLiteral)
      this.missing.add(`what ${posix.basename(module.place.path)} imports by name`);
  }
}

/** Returns the full name of what `from PACKAGE import NAME` imports. */
export function memberOf(packageName: string, name: string): string {
  return packageName.endsWith('.') ? `${packageName}${name}` : `${packageName}.${name}`;
}
