import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { LIMITS, TOO_LARGE } from './limits.ts';
import { InputError, reasonOf } from './problem.ts';
import { readPipe } from './read-pipe.ts';
import { SourceFile } from './source-file.ts';

export function readSourceFile(path: string, name: string): SourceFile {
  try {
    const stats = statSync(path);
    if (stats.size > LIMITS.fileBytes) throw new Error(TOO_LARGE);
    return new SourceFile(name, decodeText(stats.isFile() ? readFileSync(path) : readPipe(path)));
  } catch (error) {
    throw new InputError(`Cannot read this file: ${reasonOf(error)}.`, { file: name });
  }
}

/** Decodes UTF-8, or the UTF-16 that a byte order mark announces, which PowerShell's `>` writes. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}
