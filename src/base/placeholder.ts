const PLACEHOLDER =
  /\$[{(A-Za-z_]|\{\{|\{%|#\{|<[^<>]+>|__[A-Z][A-Z\d_]*__|%[A-Z][A-Z\d_]+%|@[\w.]+@/;

/** Whether envsubst, Flux, a CI system or a person is meant to fill this in before it is applied. */
export function isPlaceholder(value: unknown): boolean {
  return typeof value === 'string' && PLACEHOLDER.test(value);
}

/** Whether two names are the same, or may be once their placeholders are filled in. */
export function mayEqual(a: string, b: string): boolean {
  return a === b || isPlaceholder(a) || isPlaceholder(b);
}

/** Replaces a secret in a snapshot. It reads as a placeholder, so no rule concludes from it. */
export const REDACTED = '${redacted}';

/**
 * Replaces a word of a command in a snapshot. Equal words get equal numbers, so that rules can
 * still tell whether two probes or two commands are the same.
 */
export function numberedRedaction(number: number): string {
  return `\${redacted_${number}}`;
}

/** Matches each replaced value, with or without a number. */
export const REDACTIONS = /\$\{redacted(?:_\d+)?\}/g;

/** Returns the first placeholder in a text as it is written, without a default, which may be a secret. */
export function placeholderIn(text: string): string | undefined {
  const start = text.search(PLACEHOLDER);
  if (start === -1) return undefined;
  const [, opening = '', name = '', closing = ''] =
    /^([^\w.]+)([\w.]*)([^\w\s:/.-]{0,2})/.exec(text.slice(start)) ?? [];
  if (opening === '') return /^\w+/.exec(text.slice(start))?.[0];
  const closer = { '${': '}', '$(': ')', '{{': '}}' }[opening.trim()];
  return `${opening.trim()}${name}${closer ?? closing}`;
}
