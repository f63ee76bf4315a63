import { join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { getOrCreate } from '../../base/collections.ts';
import { isInside, statOf } from '../../base/paths.ts';
import type { Checkout } from './checkout.ts';

interface Evidence {
  readonly here: Set<string>;
  readonly absent: Set<string>;
}

/** Tells which URLs mean the repository in one folder. */
export class ThisRepository {
  readonly #evidence = new Map<string, Evidence>();
  #isNamedByRemote = false;

  constructor(
    readonly top: string,
    readonly checkout: Checkout,
  ) {}

  hasRemote(identity: string): boolean {
    const isRemote = this.checkout.remotes.has(identity);
    this.#isNamedByRemote ||= isRemote;
    return isRemote;
  }

  /**
   * Tells whether the paths that are wanted from a URL show this to be a fork, a mirror or a copy of it.
   * It is only `possible` where nothing speaks for that, and nothing against it.
   */
  async likenessTo(
    identity: string,
    paths: readonly string[],
  ): Promise<'likely' | 'possible' | 'none'> {
    const { here, absent } = getOrCreate(this.#evidence, identity, () => ({
      here: new Set<string>(),
      absent: new Set<string>(),
    }));
    // Every repository has a top folder, so that path is no evidence.
    const telling = paths.map((path) => this.#fixedPartOf(path)).filter((path) => path !== '');
    for (const path of telling) {
      if (!here.has(path) && !absent.has(path)) (this.#holds(path) ? here : absent).add(path);
    }
    // The objects of one round are followed together. This lets the others add their paths first.
    await setImmediate();

    if (telling.length > 0 && !telling.some((path) => here.has(path))) return 'none';
    const remotes = [...this.checkout.remotes];
    if (here.size === 0) {
      if (paths.length === 0) return 'none';
      const isAnotherUrl = [...this.#evidence.values()].some((other) => other.here.size > 0);
      return remotes.length === 0 && absent.size === 0 && !isAnotherUrl ? 'possible' : 'none';
    }
    if (remotes.length === 0 || remotes.some((remote) => nameIn(remote) === nameIn(identity)))
      return 'likely';
    // A repository that calls itself by its remote's URL is no fork, and shares a path by chance.
    return !this.#isNamedByRemote && here.size >= absent.size ? 'likely' : 'none';
  }

  /** Returns a path from the top, up to any part that is a pattern. */
  #fixedPartOf(path: string): string {
    const parts = path.split('/');
    const patternAt = parts.findIndex((part) => /[*?[{]/.test(part));
    return relative(
      this.top,
      join(this.top, ...parts.slice(0, patternAt === -1 ? undefined : patternAt)),
    );
  }

  #holds(path: string): boolean {
    const full = join(this.top, path);
    return isInside(this.top, full) && statOf(full) !== undefined;
  }
}

function nameIn(identity: string): string {
  return identity.slice(identity.lastIndexOf('/') + 1);
}
