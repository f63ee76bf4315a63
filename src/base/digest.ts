/** An import of `node:crypto` would add to the start of every run, and a text report needs no digest. */
export function sha256Of(value: unknown): Buffer {
  const { createHash } = process.getBuiltinModule('node:crypto');
  return createHash('sha256').update(JSON.stringify(value)).digest();
}

/** Returns a few characters that tell whether a JSON value has changed. Others can test guesses against them, so give it no secret. */
export function shortDigestOf(value: unknown): string {
  return sha256Of(value).toString('base64url').slice(0, 8);
}
