import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { structuredPatch } from 'diff';

/**
 * Returns a patch of one file, in a form that `git apply` accepts.
 * @param original It is `undefined` for a new file.
 */
export function patchOf(path: string, original: Buffer | undefined, after: Buffer): string {
  const before = original ?? Buffer.alloc(0);
  const [old, current] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  const heading = `diff --git ${old} ${current}`;
  if (!isUtf8(before) || before.includes(0))
    return `${heading}\nindex ${blobIdOf(before)}..${blobIdOf(after)}\n${binaryHunkOf(after)}`;
  const { hunks } = structuredPatch('', '', before.toString(), after.toString(), '', '', {
    context: 3,
  });
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines: own }) => [
    `@@ -${oldLines === 0 ? oldStart - 1 : oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...own,
  ]);
  const end = path.includes(' ') ? '\t' : '';
  const from = original ? [`--- ${old}${end}`] : ['new file mode 100644', '--- /dev/null'];
  return [heading, ...from, `+++ ${current}${end}`, ...lines, ''].join('\n');
}

function quoted(path: string): string {
  const escaped = path.replaceAll(/["\\]|\p{Cc}/gu, (character) =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
  );
  return escaped === path ? path : `"${escaped}"`;
}

function blobIdOf(bytes: Buffer): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

const BASE_85 =
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const BYTES_PER_LINE = 52;

/** Builds git's binary hunk, for a file that is not UTF-8 and so cannot be patched as text. */
function binaryHunkOf(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  const lines: string[] = [];
  for (let at = 0; at < packed.length; at += BYTES_PER_LINE) {
    const chunk = packed.subarray(at, at + BYTES_PER_LINE);
    const padded = Buffer.concat([chunk], Math.ceil(chunk.length / 4) * 4);
    // The first letter gives the length: A is 1, and z is 52.
    let line = BASE_85.charAt(9 + chunk.length);
    for (let word = 0; word < padded.length; word += 4) {
      for (let place = 4; place >= 0; place--)
        line += BASE_85.charAt(Math.floor(padded.readUInt32BE(word) / 85 ** place) % 85);
    }
    lines.push(line);
  }
  return `GIT binary patch\nliteral ${bytes.length}\n${lines.join('\n')}\n\n`;
}
