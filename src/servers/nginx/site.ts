import { posix } from 'node:path';
import { type Files, resolvePath } from '../../container/files.ts';
import { isKnown } from '../../container/text.ts';
import { readLocation } from './location.ts';
import { type Directive, inherited, named } from './parse.ts';
import type { RequestState } from './request.ts';

type Kind = 'file' | 'folder' | 'nothing';

const PREFIX = '/etc/nginx';

/** The files that one location serves. */
export class Site {
  /** The root is kept as written, since nginx appends the URI without adding a slash. */
  readonly #root: string;
  /** The start of the URI that an `alias` stands for. */
  readonly #prefix: string;

  /** @param outer The `http` and `server` blocks. */
  constructor(
    private readonly files: Files,
    outer: readonly (readonly Directive[])[],
    locations: readonly Directive[],
    private readonly state: RequestState,
  ) {
    const owner = locations.findLast(({ block }) =>
      block.some(({ name }) => /^(root|alias)$/.test(name)),
    );
    const [alias] = named(owner?.block ?? [], 'alias');
    const [folder] = alias ? [alias] : inherited([...outer, owner?.block ?? []], 'root');
    this.#root = state.expand(folder?.args[0] ?? 'html');
    this.#prefix = alias && owner ? readLocation(owner).pattern : '';
  }

  /** Whether we have the site's own files. A volume mounted among them does not count. */
  get isSeen(): boolean {
    const root = resolvePath(PREFIX, this.#root);
    return (
      isKnown(root) && this.files.list(root).some((name) => this.files.read(posix.join(root, name)))
    );
  }

  /** Returns what a URI leads to, or undefined if we cannot tell. */
  kindOf(uri: string): Kind | undefined {
    const below = uri.startsWith(this.#prefix) ? uri.slice(this.#prefix.length) : uri;
    const entry = this.files.lookUp(resolvePath(PREFIX, `${this.#root}${below}`));
    if (entry === 'folder') return entry;
    if (typeof entry === 'object') return uri.endsWith('/') ? 'nothing' : 'file';
    return entry !== 'opaque' && this.isSeen ? 'nothing' : this.#presumedKindOf(uri);
  }

  /** Assumes that the probe works: a path such as /healthz is a route, and a .php file exists. */
  #presumedKindOf(uri: string): Kind | undefined {
    if (/^\/*$/.test(uri)) return 'folder';
    if (uri.endsWith('.php')) return 'file';
    const isAskedByName = uri === this.state.originalUri && /\.\w+$/.test(uri);
    return isAskedByName ? undefined : 'nothing';
  }
}
