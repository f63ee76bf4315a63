import { createHash } from 'node:crypto';

/** Returns a few characters that tell whether a JSON value has changed. Others can test guesses against them, so give it no secret. */
export function shortDigestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 8);
}
