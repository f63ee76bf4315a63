import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { LIMITS } from '../../base/limits.ts';

const BLOCK = 512;

/** Returns the texts of the wanted files of a packaged chart. helm reports an archive that is broken. */
export function filesInArchive(
  path: string,
  isWanted: (name: string) => boolean,
): { name: string; text: string }[] {
  return entriesInArchive(path)
    .filter(({ name }) => isWanted(name))
    .map(({ name, content }) => ({ name, text: content.toString() }));
}

/** Returns the plain files of a packaged chart, without its links and folders. */
export function entriesInArchive(path: string): { name: string; content: Buffer }[] {
  let tar: Buffer;
  try {
    tar = gunzipSync(readFileSync(path), { maxOutputLength: LIMITS.fileBytes });
  } catch {
    return [];
  }
  const files: { name: string; content: Buffer }[] = [];
  let longName: string | undefined;
  for (let at = 0; at + BLOCK <= tar.length;) {
    const header = tar.subarray(at, at + BLOCK);
    const textAt = (start: number, end: number) =>
      header.toString('utf8', start, end).split('\0')[0] ?? '';
    const size = Number.parseInt(textAt(124, 136), 8);
    if (!(size >= 0)) break;
    // The ustar format keeps the start of a long name in a field of its own.
    const name = longName ?? [textAt(345, 500), textAt(0, 100)].filter(Boolean).join('/');
    const type = textAt(156, 157);
    const content = tar.subarray(at + BLOCK, at + BLOCK + size);
    if (type === '0' || type === '') files.push({ name, content });
    longName = longNameIn(type, content);
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return files;
}

/** The pax and GNU formats put a name that does not fit into an entry before the file's own. */
function longNameIn(type: string, content: Buffer): string | undefined {
  if (type === 'L') return content.toString().split('\0')[0];
  return type === 'x' ? /^\d+ path=(.*)$/m.exec(content.toString())?.[1] : undefined;
}
