import { basename, join, posix } from 'node:path';
import { unique } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { nameFrom, statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { withBuildVariables } from './build-variables.ts';
import { type Checkout, checkoutOf, confined } from './checkout.ts';
import type { DeclaredSource } from './declared-source.ts';
import { filesMatching } from './globs.ts';

/** helm downloads such a file, or has a plugin such as helm-secrets decrypt it. */
const WITH_SCHEME = /^[a-z][a-z\d+.-]*:/i;
const WILDCARD = /[*?[]/;
const ENCRYPTED = /^\s*"?mac"?: *"?ENC\[/m;

interface NamedPath {
  readonly path: string;
  readonly checkout: Checkout;
  readonly field: Field;
}

/** Finds the files that a Helm source names, and keeps a list of those that cannot be had. */
export class ValueFiles {
  readonly unknown: string[] = [];
  /** The paths that were looked for, since a file that appears at one changes the render. */
  readonly absent: string[] = [];

  constructor(
    private readonly declared: DeclaredSource,
    private readonly checkout: Checkout,
  ) {}

  /**
   * Returns the files of `valueFiles` in the order in which they apply.
   * @throws InputError
   */
  async listed(entries: readonly Field[], mayBeMissing: boolean): Promise<string[]> {
    const named: NamedPath[] = [];
    for (const entry of entries) named.push(...(await this.#resolve(entry)));
    // A file that is also named in full takes its place from that entry, and not from a glob.
    const explicit = new Set(named.map(({ path }) => path));
    const paths = named.flatMap((each) => {
      const { path, checkout, field } = each;
      const pattern = nameFrom(checkout.top, path);
      const isGlob = WILDCARD.test(pattern);
      const found = isGlob ? filesMatching(checkout.top, pattern) : [path].filter(isFile);
      if (found.length === 0) this.#miss(each, mayBeMissing);
      return found
        .filter((file) => !isGlob || !explicit.has(file))
        .map((file) => confined(file, checkout.top, field));
    });
    return unique(paths).filter((path) => this.#isPlain(path));
  }

  /**
   * Returns the file of one of `fileParameters`.
   * @throws InputError
   */
  async single(entry: Field): Promise<string | undefined> {
    const [named] = await this.#resolve(entry);
    if (named && !isFile(named.path)) this.#miss(named, false);
    return named && isFile(named.path) ? named.path : undefined;
  }

  async #resolve(field: Field): Promise<NamedPath[]> {
    const { sources, context } = this.declared;
    const written = field.text() ?? '';
    const [first = '', ...rest] = written.split('/');
    const lender = sources.find((source) => `$${source.get('ref').text() ?? '/'}` === first);
    const text = withBuildVariables(lender ? `/${rest.join('/')}` : written, this.declared);
    if (WITH_SCHEME.test(text))
      return this.#without(`a values file at a ${text.split(':')[0]} address`);
    const checkout = lender ? await checkoutOf(lender, text, context) : this.checkout;
    if (checkout instanceof Unseen) {
      context.unseen.push(checkout);
      return this.#without(posix.basename(text));
    }
    const path = join(text.startsWith('/') ? checkout.top : checkout.folder, text);
    return [{ path: confined(path, checkout.top, field), checkout, field }];
  }

  #miss({ path, checkout, field }: NamedPath, mayBeMissing: boolean): void {
    const { application, context } = this.declared;
    this.absent.push(path);
    if (mayBeMissing) return;
    if (!checkout.isCertain) return void this.#without(context.nameOf(path));
    throw new InputError(
      `Argo CD cannot render Application ${application.name}: there is no file ${context.nameOf(path)}.`,
      locationOf(field.locate()),
    );
  }

  #isPlain(path: string): boolean {
    const isEncrypted = ENCRYPTED.test(this.declared.context.read(path).text);
    if (isEncrypted) this.#without(basename(path));
    return !isEncrypted;
  }

  #without(name: string): [] {
    this.unknown.push(name);
    return [];
  }
}

function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}
