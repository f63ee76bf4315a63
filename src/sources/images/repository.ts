import { readdirSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globMatcher } from '../../base/glob.ts';
import { Inclusions } from '../../base/inclusions.ts';
import { isReallyInside, statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { type Entry, Files } from '../../container/files.ts';
import { textOfFile } from '../../container/text.ts';
import type { LoadContext } from '../context.ts';

/** Past this it is a bundle or data, not something that a person edits. */
const LARGEST_SOURCE_BYTES = 2 * 2 ** 20;

/** A build context as COPY sees it. Nothing outside the boundary is read, wherever links lead. */
export function filesOfContext(
  folder: string,
  dockerfile: string,
  boundary: string,
  context: LoadContext,
): Files {
  const realFolders = new Set<string>();
  const repeats = new Inclusions();
  // A few links back up would give a pattern such as */*/*/* no end of paths.
  const mayEnter = (real: string) => {
    const isRepeat = realFolders.has(real);
    realFolders.add(real);
    return !isRepeat || repeats.admits(0);
  };
  const read = (path: string): Entry | undefined => {
    const stats = statOf(path);
    if (!stats) return undefined;
    if (!isReallyInside(boundary, path)) return 'opaque';
    if (stats.isDirectory()) return mayEnter(realpathSync(path)) ? 'folder' : 'opaque';
    if (!stats.isFile() || stats.size > LARGEST_SOURCE_BYTES) return 'opaque';
    try {
      const file = context.read(path);
      return file.text.includes('\0') ? 'opaque' : textOfFile(file);
    } catch (error) {
      if (error instanceof InputError) return 'opaque';
      throw error;
    }
  };
  const ignoreFile = read(`${dockerfile}.dockerignore`) ?? read(join(folder, '.dockerignore'));
  const isIgnored = ignoredBy(
    typeof ignoreFile === 'object' ? ignoreFile.content : '',
    context.nameOf(join(folder, '.dockerignore')),
  );
  let hasFailed = false;
  const entries = new Map<string, Entry | undefined>();

  function lookUp(path: string): Entry | undefined {
    // Whether they are installed on this machine must make no difference.
    if (path.includes('/node_modules')) return undefined;
    if (!entries.has(path)) {
      const entry = read(join(folder, path));
      entries.set(path, entry === 'folder' ? entry : unlessIgnored(path, entry));
    }
    return entries.get(path);
  }

  /** Once a pattern has been refused, nobody knows what is copied. */
  function unlessIgnored(path: string, entry: Entry | undefined): Entry | undefined {
    const ignored = hasFailed ? undefined : context.attempt(() => isIgnored(path.slice(1)));
    hasFailed = ignored === undefined;
    if (hasFailed) return entry && 'opaque';
    return ignored ? undefined : entry;
  }

  function list(path: string): string[] {
    try {
      return lookUp(path) === 'folder' ? readdirSync(realpathSync(join(folder, path))) : [];
    } catch {
      return [];
    }
  }
  return new Files([{ lookUp, list }]).asRepository();
}

/** Unlike git's, these patterns all count from the top, and the last that matches decides. */
function ignoredBy(text: string, file: string): (path: string) => boolean {
  const rules = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^[^#]/.test(line) && line.length < 500)
    .map((line) => {
      const pattern = posix.normalize(line.replace(/^!/, '')).replaceAll(/^\/|\/$/g, '') || '**';
      const options = { dot: true, nobrace: true, noextglob: true, nonegate: true };
      return {
        ignores: !line.startsWith('!'),
        matches: globMatcher([pattern, `${pattern}/**`], options, file),
      };
    });
  return (path) => rules.findLast(({ matches }) => matches(path))?.ignores ?? false;
}
