/**
 * Returns a pattern that matches any of these annotation keys as a whole.
 * @param keys Regular expressions in which a dot stands for itself, so that they read as keys do.
 */
export function annotationPattern(keys: readonly string[]): RegExp {
  return new RegExp(`^(${keys.join('|').replaceAll('.', '\\.')})$`);
}
