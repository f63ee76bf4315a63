const PLACEHOLDER =
  /\$[{(A-Za-z_]|\{\{|\{%|#\{|<[^<>]+>|__[A-Z][A-Z\d_]*__|%[A-Z][A-Z\d_]+%|@[\w.]+@/;

/** Whether envsubst, Flux, a CI system or a person is meant to fill this in before it is applied. */
export function isPlaceholder(value: unknown): boolean {
  return typeof value === 'string' && PLACEHOLDER.test(value);
}

/** What a snapshot has in place of a secret. It reads as a placeholder, so that nothing is concluded from it. */
export const REDACTED = '${redacted}';
