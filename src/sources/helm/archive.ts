import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { LIMITS } from '../../base/limits.ts';

const BLOCK = 512;

/** Returns the texts of the wanted files of a packaged chart. helm reports an archive that is broken. */
export function filesInArchive(
  path: string,
  isWanted: (name: string) => boolean,
): { name: string; text: string }[] {
  let tar: Buffer;
  try {
    tar = gunzipSync(readFileSync(path), { maxOutputLength: LIMITS.fileBytes });
  } catch {
    return [];
  }
  const files: { name: string; text: string }[] = [];
  for (let at = 0; at + BLOCK <= tar.length;) {
    const header = tar.subarray(at, at + BLOCK);
    const textAt = (start: number, end: number) =>
      header.toString('utf8', start, end).split('\0')[0] ?? '';
    const size = Number.parseInt(textAt(124, 136), 8);
    if (!(size >= 0)) break;
    // The ustar format keeps the start of a long name in a field of its own.
    const name = [textAt(345, 500), textAt(0, 100)].filter(Boolean).join('/');
    at += BLOCK;
    if (isWanted(name)) files.push({ name, text: tar.toString('utf8', at, at + size) });
    at += Math.ceil(size / BLOCK) * BLOCK;
  }
  return files;
}
