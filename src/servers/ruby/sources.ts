import { posix } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Launch } from '../../container/launch.ts';
import { isKnown } from '../../container/text.ts';
import { parserFor } from '../syntax/parser.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { unreadableFile } from '../unseen-source.ts';
import { argumentsIn, callsOf, methodOf, receiverOf } from './calls.ts';
import type { RubyValues } from './values.ts';

const MOST_FILES = 300;

export interface RubySources {
  /** The entry point, and then the user's files that it requires. */
  readonly roots: readonly SyntaxNode[];
  /** What they require of gems and of the standard library. */
  readonly libraries: ReadonlySet<string>;
  /** Whether `Bundler.require` loads every gem of the Gemfile. */
  readonly requiresAllGems: boolean;
  /** Why some of the user's code is missing from `roots`. */
  readonly unseen: Unseen | undefined;
}

/** Parses a file, or says that it is missing or not Ruby. */
export async function rubyFile({ files }: Launch, path: string): Promise<SyntaxNode | Unseen> {
  const text = files.read(path);
  const tree = text && (await parserFor('ruby'))(text);
  return tree && !tree.hasErrors ? tree.root : unreadableFile(posix.basename(path));
}

export async function sourcesFrom(
  entry: string,
  launch: Launch,
  values: RubyValues,
): Promise<RubySources> {
  const { files, folder } = launch;
  const paths = new Set([entry]);
  const roots: SyntaxNode[] = [];
  const libraries = new Set<string>();
  let requiresAllGems = false;
  let unseen: Unseen | undefined;
  for (const path of paths) {
    const root =
      roots.length < MOST_FILES
        ? await rubyFile(launch, path)
        : new Unseen('not-understood', `it requires more than ${MOST_FILES} files`);
    if (root instanceof Unseen) {
      unseen ??= root;
      continue;
    }
    roots.push(root);
    for (const call of callsOf(root, /^(require(_relative)?|load)$/)) {
      const [argument] = argumentsIn(call);
      requiresAllGems ||= receiverOf(call) === 'Bundler';
      if (!argument || receiverOf(call) !== '') continue;
      const name = values.wordOf(argument).value;
      const file = name.endsWith('.rb') ? name : `${name}.rb`;
      const own = ['lib', '.']
        .map((each) => resolvePath(posix.join(folder, each), file))
        .find((each) => each !== path && files.read(each));
      if (!isKnown(name))
        unseen ??= new Unseen('set-at-run-time', 'it requires files by computed names');
      else if (methodOf(call) === 'require_relative')
        paths.add(resolvePath(posix.dirname(path), file));
      else if (own || /^[./]/.test(name)) paths.add(own ?? resolvePath(folder, file));
      else libraries.add(name);
    }
  }
  return { roots, libraries, requiresAllGems, unseen };
}
