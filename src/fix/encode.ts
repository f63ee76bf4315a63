import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

/** Encodes a file's new text as the original was encoded, with its byte order mark if it had one. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? encoding : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
