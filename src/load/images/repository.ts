import { readdirSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { type Entry, Files } from '../../image/files.ts';
import { textOfFile } from '../../image/text.ts';
import { InputError } from '../../source/problem.ts';
import type { LoadContext } from '../context.ts';
import { isReallyInside, statOf } from '../paths.ts';

/** Past this it is a bundle or data, not something that a person edits. */
const LARGEST_SOURCE_BYTES = 2 * 2 ** 20;

/** A build context as COPY sees it. Nothing outside the boundary is read, wherever links lead. */
export function filesOfContext(
  folder: string,
  dockerfile: string,
  boundary: string,
  context: LoadContext,
): Files {
  const read = (path: string): Entry | undefined => {
    const stats = statOf(path);
    if (!stats) return undefined;
    if (!isReallyInside(boundary, path)) return 'opaque';
    if (stats.isDirectory()) return 'folder';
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
  const isIgnored = ignoredBy(typeof ignoreFile === 'object' ? ignoreFile.content : '');
  const entries = new Map<string, Entry | undefined>();

  function lookUp(path: string): Entry | undefined {
    // Whether they are installed on this machine must make no difference.
    if (path.includes('/node_modules')) return undefined;
    if (!entries.has(path)) {
      const entry = read(join(folder, path));
      entries.set(path, entry !== 'folder' && isIgnored(path.slice(1)) ? undefined : entry);
    }
    return entries.get(path);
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
function ignoredBy(text: string): (path: string) => boolean {
  const rules = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^[^#]/.test(line) && line.length < 500)
    .map((line) => {
      const pattern = posix.normalize(line.replace(/^!/, '')).replaceAll(/^\/|\/$/g, '') || '**';
      const options = { dot: true, nobrace: true, noextglob: true, nonegate: true };
      return {
        ignores: !line.startsWith('!'),
        matches: picomatch([pattern, `${pattern}/**`], options),
      };
    });
  return (path) => rules.findLast(({ matches }) => matches(path))?.ignores ?? false;
}
