import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { confinedTo } from '../../base/git.ts';
import { LIMITS } from '../../base/limits.ts';
import { statOf } from '../../base/paths.ts';
import { runProgram } from '../../base/program.ts';
import { identityOf } from './address.ts';
import { bestVersion } from './versions.ts';

/** A clone in CI often does not record which branch is the default. */
const USUAL_DEFAULTS = ['main', 'master'];

/** What git knows of a folder. It is read from git's files, so that git need not be installed. */
export class Checkout {
  /** The identities of its remotes. */
  readonly remotes: ReadonlySet<string>;
  readonly #own: string;
  readonly #common: string;
  readonly #answers = new Map<string, Promise<boolean>>();

  constructor(private readonly top: string) {
    // In a submodule or a linked work tree, .git is a file that names the real folder.
    const linked = /^gitdir: *(.+)/.exec(trimmedTextOfFile(join(top, '.git')))?.[1];
    this.#own = resolve(top, linked ?? '.git');
    this.#common = resolve(this.#own, trimmedTextOfFile(join(this.#own, 'commondir')));
    this.remotes = new Set(
      remotesIn(trimmedTextOfFile(join(this.#common, 'config'))).map(identityOf),
    );
  }

  /** Whether the files stand for a revision. They do for the default branch, since work is merged into it. */
  standsFor(revision: string): Promise<boolean> {
    return getOrCreate(this.#answers, revision, () => this.#standsFor(revision));
  }

  async #standsFor(revision: string): Promise<boolean> {
    const name = revision.replace(/^refs\/(heads|tags)\//, '');
    const head = trimmedTextOfFile(join(this.#own, 'HEAD'));
    const branch = /^ref: refs\/heads\/(.+)/.exec(head)?.[1];
    const byDefault = /^ref: refs\/remotes\/origin\/(.+)/.exec(
      trimmedTextOfFile(join(this.#common, 'refs/remotes/origin/HEAD')),
    )?.[1];
    // A clone of a clone records as the default whichever branch was checked out there.
    const defaults = byDefault && byDefault !== branch ? [byDefault] : USUAL_DEFAULTS;
    if (['', 'HEAD', branch, ...defaults].includes(name)) return true;

    const commit = branch === undefined ? head : this.#commitOf(`refs/heads/${branch}`);
    if (!commit) return false;
    if (/^[\da-f]{7,}$/i.test(name) && commit.startsWith(name.toLowerCase())) return true;
    const refs = ['tags', 'heads', 'remotes/origin'].map((kind) => `refs/${kind}/${name}`);
    if (refs.some((ref) => this.#commitOf(ref) === commit)) return true;
    // Only git can tell where an annotated tag leads, unless it has been packed.
    const [here, all] = await Promise.all([this.#tags('--points-at', 'HEAD'), this.#tags()]);
    return here.includes(all.includes(name) ? name : (bestVersion(all, name) ?? ''));
  }

  #commitOf(ref: string): string | undefined {
    if (ref.includes('..')) return undefined;
    const loose = trimmedTextOfFile(join(this.#common, ref));
    if (loose) return loose;
    const lines = trimmedTextOfFile(join(this.#common, 'packed-refs')).split('\n');
    const at = lines.findIndex((line) => line.endsWith(` ${ref}`));
    return at === -1
      ? undefined
      : (/^\^(\w+)/.exec(lines[at + 1] ?? '')?.[1] ?? lines[at]?.split(' ')[0]);
  }

  readonly #tagLists = new Map<string, Promise<string[]>>();

  #tags(...filter: string[]): Promise<string[]> {
    return getOrCreate(this.#tagLists, filter.join(), async () => {
      const args = ['for-each-ref', '--format=%(refname:strip=2)', ...filter, 'refs/tags'];
      const outcome = await runProgram('git', args, { cwd: this.top, env: confinedTo(this.top) });
      return outcome.type === 'done' ? outcome.output.split('\n').filter(Boolean) : [];
    });
  }
}

function trimmedTextOfFile(path: string): string {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size > LIMITS.fileBytes) return '';
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return '';
  }
}

/** Returns each remote's URL as it is written, and as `insteadOf` rewrites it. */
function remotesIn(config: string): string[] {
  const urls: string[] = [];
  const rewrites: { from: string; to: string }[] = [];
  let [section, subsection] = ['', ''];
  for (const line of config.split('\n')) {
    const header = /^\s*\[([\w-]+)(?:[\s.]"?([^"\]]*))?/.exec(line);
    if (header) [section, subsection] = [header[1]?.toLowerCase() ?? '', header[2] ?? ''];
    const [, key = '', value = ''] = /^\s*(\w+)\s*=\s*"?([^"\s]+)/.exec(line) ?? [];
    if (section === 'remote' && /^(push)?url$/i.test(key)) urls.push(value);
    if (section === 'url' && /^insteadof$/i.test(key))
      rewrites.push({ from: value, to: subsection });
  }
  const rewritten = urls.flatMap((url) =>
    rewrites.flatMap(({ from, to }) => (url.startsWith(from) ? to + url.slice(from.length) : [])),
  );
  // A remote on this disk says nothing about which repository this is.
  return [...urls, ...rewritten].filter((url) => /^(?!file:)[^/]{2,}:/.test(url));
}
